# A large network gets its guarantee from held-out examples, since its capacity gives none.
#
# This network has more weights than there are training images, and the bound by the size of its
# whole class says nothing. But once it is trained it is a single hypothesis. Its mistakes on images
# that it never saw are tosses of one coin, and 10,000 tosses tell the coin's bias closely.
# needs: dataset-fashion-mnist

let (train, test) = dataset("fashion-mnist")

network Clothes : interval(0, 1)^(28, 28) -> 0..9 {
  input |> flatten() |> dense(128, relu) |> dense(10)
}

let h = adam(Clothes, cross_entropy, train, rate = fn(step) = 0.003 / (1 + step / 300), epochs = 3,
  batch = 128)
let by_capacity = certify(h, zero_one, train, method = "bits")
let held_out = validate(h, zero_one, test)

plot(concat([test[i][1] for i in 1..3], axis = 2), title = "Three of the test images")
print(format("The network has {:,} weights, and learned from {:,} images.\n", len(params(h)),
  len(train)))
print(by_capacity)
print()
print(held_out)

assert(by_capacity.vacuous and held_out.bound < 0.16)
# The exact binomial tail is never looser than Hoeffding's inequality.
assert(0 < held_out.bound - held_out.empirical < sqrt(log(1 / 0.05) / (2 * len(test))))
# The training images cannot stand in for new ones, and Hypo refuses them.
assert(not attempt(fn() = validate(h, zero_one, train)).ok)
