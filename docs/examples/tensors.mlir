func.func @product(%A: tensor<8x8xf32>, %B: tensor<8x8xf32>, %C: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %zero = arith.constant 0.0 : f32
  %cleared = linalg.fill ins(%zero : f32) outs(%C : tensor<8x8xf32>) -> tensor<8x8xf32>
  %D = linalg.matmul ins(%A, %B : tensor<8x8xf32>, tensor<8x8xf32>) outs(%cleared : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %D : tensor<8x8xf32>
}
