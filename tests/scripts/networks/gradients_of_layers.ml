# Each layer's gradient matches a central difference along every parameter, in 64 bits.
fn check(name, dims, body) {
  network Net : real^dims -> real^2 { dense(body(input), 2) }
  let S = examples(draw(normal(0, 1), concat([5], dims)), draw(normal(0, 1), [5, 2]))
  let n = len(initial(Net))
  let w = draw(normal(0, 0.5), n)
  let slopes = [(risk(Net[w + 1e-6 * e], squared, S) - risk(Net[w - 1e-6 * e], squared, S)) / 2e-6 for e in eye(n)]
  assert_close(gradient(Net[w], squared, S), slopes, 1e-6)
  assert_close(predict(Net[w], S), [Net[w](x) for (x, y) in S], 1e-12)
  print(name, n)
}

check("dense", [3], fn(x) = dense(x, 4, tanh))
check("sparse", [3], fn(x) = dense(x, 3, relu, offset = false, mask = eye(3)))
check("conv", [5, 4], fn(x) = conv(x, 2, 3, sigmoid))
check("conv of channels", [4, 4, 2], fn(x) = x |> conv(3, 2, tanh) |> conv(2, 2))
check("max_pool", [6, 5], fn(x) = x |> conv(2, 2) |> max_pool(2))
check("recurrent", [4, 2], fn(x) = recurrent(x, 3))
check("layer_norm", [3], fn(x) = x |> dense(4) |> layer_norm())
check("dropout of none", [3], fn(x) = x |> dense(4) |> dropout(0))
