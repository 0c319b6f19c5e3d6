// Where the search cannot finish, it keeps right guards and says so.

// RUN: polyperfect-opt %s --affine-loop-perfection='siblings=concatenate guards=minimal report=%t.json' \
// RUN:   2>&1 | FileCheck %s
// CHECK: remark: guards not proved least: 1 of 2
// RUN: grep -q '"search": "gave-up"' %t.json
// RUN: grep -q '"tests_proved_least": false' %t.json

// RUN: polyperfect-opt %s --affine-loop-perfection='siblings=concatenate guards=minimal max-operations=100' \
// RUN:   2>&1 | FileCheck %s --check-prefix=SPENT
// SPENT: remark: nest given plain guards: the budget was spent before guards=minimal was done

#sum = affine_map<()[s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10]
                  -> (s0 + s1 + s2 + s3 + s4 + s5 + s6 + s7 + s8 + s9 + s10)>
func.func @many_terms(%s0: index, %s1: index, %s2: index, %s3: index, %s4: index, %s5: index,
                      %s6: index, %s7: index, %s8: index, %s9: index, %s10: index,
                      %A: memref<8xi32>, %x: i32) {
  affine.for %j = 0 to #sum()[%s0, %s1, %s2, %s3, %s4, %s5, %s6, %s7, %s8, %s9, %s10] {
    affine.if affine_set<(j) : (j - 5 == 0)>(%j) {
      affine.for %k = 0 to 1 {
        affine.store %x, %A[0] : memref<8xi32>
      }
    }
    affine.for %k = 0 to 8 {
      %a = affine.load %A[%k] : memref<8xi32>
      %b = arith.addi %a, %x : i32
      affine.store %b, %A[%k] : memref<8xi32>
    }
  }
  return
}

// The bound counts one `if` for the corner, which no one constraint picks out.
func.func @bound_not_met(%n: index, %A: memref<?xi32>, %x: i32) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      affine.if affine_set<(i, j) : (i - 3 >= 0, j - 3 >= 0)>(%i, %j) {
        affine.for %k = 0 to 4 {
          affine.store %x, %A[%k] : memref<?xi32>
        }
      }
    }
    affine.store %x, %A[%i] : memref<?xi32>
  }
  return
}
