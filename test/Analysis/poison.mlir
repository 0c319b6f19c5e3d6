// A bound that the input reaches only behind a test may be poison elsewhere. Such a nest stays.
// REQUIRES: mlir-22
// RUN: polyperfect-opt %s --affine-loop-perfection --verify-diagnostics -o %t
// RUN: polyperfect-opt %s | diff - %t

func.func private @work(index)

func.func @behind_a_remainder(%x: f32, %d: i32, %is_finite: i1) {
  // expected-remark @below {{may be poison}}
  %whole = arith.fptosi %x : f32 to i32
  %rest = arith.remui %whole, %d : i32
  %n = arith.index_cast %rest : i32 to index
  affine.for %i = 0 to 4 {
    func.call @work(%i) : (index) -> ()
    scf.if %is_finite {
      affine.for %j = 0 to %n {
        func.call @work(%j) : (index) -> ()
      }
    }
  }
  return
}

func.func @leading_zeros(%x: i32, %has_bits: i1) {
  // expected-remark @below {{may be poison}}
  %zeros = "llvm.intr.ctlz"(%x) <{is_zero_poison = true}> : (i32) -> i32
  %n = arith.index_cast %zeros : i32 to index
  affine.for %i = 0 to 4 {
    func.call @work(%i) : (index) -> ()
    scf.if %has_bits {
      affine.for %j = 0 to %n {
        func.call @work(%j) : (index) -> ()
      }
    }
  }
  return
}

func.func @lane(%sizes: vector<4xindex>, %k: index, %is_lane: i1) {
  // expected-remark @below {{may be poison}}
  %n = vector.extract %sizes[%k] : index from vector<4xindex>
  affine.for %i = 0 to 4 {
    func.call @work(%i) : (index) -> ()
    scf.if %is_lane {
      affine.for %j = 0 to %n {
        func.call @work(%j) : (index) -> ()
      }
    }
  }
  return
}

func.func @result_of_a_branch(%size: index, %is_set: i1) {
  // expected-remark @below {{may be poison}}
  %unset = ub.poison : index
  %n = scf.if %is_set -> index {
    scf.yield %size : index
  } else {
    scf.yield %unset : index
  }
  affine.for %i = 0 to 4 {
    func.call @work(%i) : (index) -> ()
    scf.if %is_set {
      affine.for %j = 0 to %n {
        func.call @work(%j) : (index) -> ()
      }
    }
  }
  return
}

func.func @block_argument(%bits: index, %fits: i1) {
  %c1 = arith.constant 1 : index
  // expected-remark @below {{may be poison}}
  %size = arith.shli %c1, %bits : index
  cf.br ^nest(%size : index)
^nest(%n: index):
  affine.for %i = 0 to 4 {
    func.call @work(%i) : (index) -> ()
    scf.if %fits {
      affine.for %j = 0 to %n {
        func.call @work(%j) : (index) -> ()
      }
    }
  }
  return
}
