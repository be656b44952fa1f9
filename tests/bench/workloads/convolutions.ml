import "timing.ml"

fn images(x, y) = examples(reshape(array(x), [len(array(y)), 28, 28]), array(y), labels = 0..9)
let (train, test) = (images("X", "y"), images("X_test", "y_test"))
network Clothes : real^(28, 28) -> 0..9 {
  input |> conv(16, 3) |> max_pool(2) |> relu()
        |> conv(32, 3) |> max_pool(2) |> relu()
        |> dense(128, relu) |> dense(10)
}
let steps = 2 * ceil(len(train) / 64)
fn rate(step) = 0.008 * min(10 * step / steps, 1 - (step - 1) / steps)
report(
  fn() = adam(Clothes, cross_entropy, train, rate = rate, epochs = 2, batch = 64),
  fn(h) = 1 - risk(h, zero_one, test),
)
