# A convolutional network tells ten kinds of clothing apart.
#
# A convolution is a sparse layer whose units each see a small window of the image, and share their
# weights: what is an edge in one place is an edge in any other. Pooling keeps the strongest answer
# of each block, so later windows see more of the image. With this knowledge built in, the network
# makes fewer mistakes than the dense one of fashion_guarantee.ml, which has about as many weights.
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

let mistakes = risk(h, zero_one, test)
print(Clothes)
print(format("{:.1%} of the test images are right", 1 - mistakes))

assert(mistakes < 0.11)
