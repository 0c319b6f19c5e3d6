// y = A x, for a sparse matrix A whose row i is entries[starts[i] .. starts[i + 1]).
func.func @multiply(%n: index, %starts: memref<?xindex>, %columns: memref<?xindex>,
                    %entries: memref<?xf32>, %x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  scf.for %i = %c0 to %n step %c1 {
    %next_row = arith.addi %i, %c1 : index
    %begin = memref.load %starts[%i] : memref<?xindex>
    %end = memref.load %starts[%next_row] : memref<?xindex>
    %total = scf.for %k = %begin to %end step %c1 iter_args(%sum = %zero) -> f32 {
      %j = memref.load %columns[%k] : memref<?xindex>
      %a = memref.load %entries[%k] : memref<?xf32>
      %b = memref.load %x[%j] : memref<?xf32>
      %new = math.fma %a, %b, %sum : f32
      scf.yield %new : f32
    }
    memref.store %total, %y[%i] : memref<?xf32>
  }
  return
}
