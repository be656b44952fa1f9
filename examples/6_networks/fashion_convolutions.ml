# A convolutional network that tells ten kinds of clothing apart.
# needs: dataset-fashion-mnist

let (train, test) = dataset("fashion-mnist")

# Pooling before the rectifier gives the same numbers as after it, from a quarter of the work.
network Clothes : train.domain -> train.labels {
  input |> conv(16, 3) |> max_pool(2) |> relu()
        |> conv(32, 3) |> max_pool(2) |> relu()
        |> dense(128, relu) |> dense(10)
}

let (epochs, batch) = (3, 64)
let steps = epochs * ceil(len(train) / batch)
let h = adam(Clothes, cross_entropy, train, epochs = epochs, batch = batch,
             rate = fn(step) = 0.008 * min(10 * step / steps, 1 - (step - 1) / steps))
print(format("{:.1f}% of the test images are right", 100 * (1 - risk(h, zero_one, test))))
