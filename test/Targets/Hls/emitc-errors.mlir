// RUN: polyperfect-opt %s --split-input-file --verify-diagnostics --prepare-for-emitc=max-array-bytes=64

func.func @size_varies(%n: index) {
  // expected-error @+1 {{this buffer cannot be a local array}}
  %scratch = memref.alloc(%n) : memref<?xf32>
  memref.dealloc %scratch : memref<?xf32>
  return
}

// -----

func.func @escapes() -> memref<4xf32> {
  // expected-error @+1 {{this buffer cannot be a local array}}
  %result = memref.alloc() : memref<4xf32>
  return %result : memref<4xf32>
}

// -----

func.func @too_large() {
  %fits = memref.alloc() : memref<16xf32>
  // expected-error @+1 {{this buffer has 68 bytes; raise max-array-bytes}}
  %scratch = memref.alloc() : memref<17xf32>
  return
}

// -----

func.func @not_lowered(%i: index) -> index {
  // expected-error @+1 {{run --lower-affine and --arith-expand before}}
  %rest = affine.apply affine_map<(i) -> (i mod 3)>(%i)
  return %rest : index
}
