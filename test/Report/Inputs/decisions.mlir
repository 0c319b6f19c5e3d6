func.func private @use(index)

func.func @perfected(%n: index, %a: memref<?xf32>) {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to 4 {
    %sum = affine.for %j = 0 to %n iter_args(%partial = %zero) -> f32 {
      %term = affine.load %a[%j] : memref<?xf32>
      %next = arith.addf %partial, %term : f32
      affine.yield %next : f32
    }
    affine.store %sum, %a[%i] : memref<?xf32>
  }
  return
}

func.func @perfect() {
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 10 step 4 {
      func.call @use(%j) : (index) -> ()
    }
  }
  return
}

func.func @skipped() {
  affine.for %i = 0 to 3 {
    func.call @use(%i) : (index) -> ()
    affine.for %j = 0 to 3 {
    }
  } {polyperfect.skip}
  return
}

func.func @declined(%n: index) {
  affine.for %i = 0 to %n {
    func.call @use(%i) : (index) -> ()
    affine.for %j = 0 to affine_map<(i)[n] -> (i * n)>(%i)[%n] {
    }
  }
  affine.for %i = 0 to 3 {
    func.call @use(%i) : (index) -> ()
    affine.for %j = 0 to %n {
    }
  } {polyperfect.options = "empty-loops=keep"}
  return
}
