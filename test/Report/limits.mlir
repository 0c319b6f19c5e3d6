// Counts are exact or missing, and huge nests are drawn all the same.

// RUN: polyperfect-opt %s --affine-loop-perfection=report=%t.json -o /dev/null
// RUN: FileCheck %s < %t.json
// RUN: polyperfect-opt %s --affine-loop-perfection=report=%t.html -o /dev/null
// RUN: grep -c '<svg' %t.html | FileCheck %s --check-prefix=PICTURES
// PICTURES: {{^}}3{{$}}

func.func private @use(index)

// Where j is 0, only the first of 2,000,000 iterations is used.
// CHECK-LABEL: "name": "rectangular"
// CHECK:       "iterations": 6000000000000000000,
// CHECK-NEXT:  "idle_iterations": 1999999000000{{$}}
func.func @rectangular() {
  affine.for %i = 0 to 1000000 {
    affine.for %j = 0 to 3000000 {
      func.call @use(%j) : (index) -> ()
      affine.if affine_set<(j) : (j - 1 >= 0)>(%j) {
        affine.for %k = 0 to 2000000 {
          func.call @use(%k) : (index) -> ()
        }
      }
    }
  }
  return
}

// CHECK-LABEL: "name": "too_many_rows"
// CHECK:       "iterations": null
func.func @too_many_rows() {
  affine.for %i = 0 to 1000000000 {
    func.call @use(%i) : (index) -> ()
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      func.call @use(%j) : (index) -> ()
    }
  }
  return
}

// CHECK-LABEL: "name": "past_64_bits"
// CHECK:       "iterations": null
func.func @past_64_bits() {
  affine.for %i = 0 to 4294967296 {
    func.call @use(%i) : (index) -> ()
    affine.for %j = 0 to 4294967296 {
      func.call @use(%j) : (index) -> ()
    }
  }
  return
}
