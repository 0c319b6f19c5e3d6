// A cell has b for a body, p for a prologue, e for an epilogue, o for an orphan
// and x if it is idle. A dot is outside the hull.

// RUN: polyperfect-opt %s --affine-loop-perfection=report=%t.html -o /dev/null
// RUN: %python %S/read_page.py grids %t.html | FileCheck %s

func.func private @use(index)

// CHECK:      | peo . . . |
// CHECK-NEXT: | po eo . . |
// CHECK-NEXT: | bp x e . |
// CHECK-NEXT: | bp b x e |
// CHECK-NEXT: 0; 1; 2; 3; i1 (%arg1); 0; 1; 2; 3; i0 (%arg0); iteration of the hull; body S1; prologue S0; epilogue S2; idle: {{.*}}; orphan:
func.func @orphans() {
  affine.for %i = 0 to 4 {
    func.call @use(%i) : (index) -> ()
    affine.for %j = 0 to affine_map<(i) -> (i - 1)>(%i) {
      func.call @use(%j) : (index) -> ()
    }
    func.call @use(%i) : (index) -> ()
  }
  return
}

// The columns are no counter of the input, so they have no name from it.
// CHECK-NEXT: | bp b b b be |
// CHECK-NEXT: | bp b b b be |
// CHECK-NEXT: 0; 1; 2; 3; 4; i1; 0; 5; i0 (%arg0); {{.*}}body S1; body S2;
func.func @siblings() {
  affine.for %i = 0 to 8 step 5 {
    func.call @use(%i) : (index) -> ()
    affine.for %j = 0 to 2 {
      func.call @use(%j) : (index) -> ()
    }
    affine.for %j = 0 to 3 {
      func.call @use(%j) : (index) -> ()
    }
    func.call @use(%i) : (index) -> ()
  }
  return
}

// The axes are the loops that make the orphans.
// CHECK-NEXT: | po . . |
// CHECK-NEXT: | bp x . |
// CHECK-NEXT: | bp b x |
// CHECK-NEXT: i2 (%arg2); {{.*}}i0 (%arg0); {{.*}}Projection onto i0 and i2: a cell stands for {{.*}} i1, i3.
func.func @projected() {
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 1000 {
      func.call @use(%j) : (index) -> ()
      affine.for %k = 0 to affine_map<(i) -> (i)>(%i) {
        affine.for %l = 0 to 1000 {
          func.call @use(%l) : (index) -> ()
        }
      }
    }
  }
  return
}

// CHECK-NEXT: | b b b b b b b b b b b be |
// CHECK-NEXT: -5; -4; -3; -2; -1; 0; 999999999994; {{.*}}; 999999999999; i1
func.func @long() {
  affine.for %i = 0 to 1 {
    affine.for %j = -5 to 1000000000000 {
      func.call @use(%j) : (index) -> ()
    }
    func.call @use(%i) : (index) -> ()
  }
  return
}

// The sizes are such that the nest runs.
// CHECK-NEXT: | b b b b b |
// CHECK-NEXT: 0; 20; 40; 60; 80; i0 (%arg2); {{.*}}Drawn at arg1 = 100, arg0 = 0.
func.func @sizes(%first: index, %end: index) {
  affine.if affine_set<()[end] : (end - 100 >= 0)>()[%end] {
    affine.for %i = %first to %end step 20 {
      func.call @use(%i) : (index) -> ()
    }
  }
  return
}
