let image = reshape(vector(1..9), [3, 3])
network Window : real^(3, 3) -> real^(2, 2, 2) { conv(input, 2, 2) }
# One filter takes the top left corner; the other sums its window and adds 100.
print(Window[[1, 0, 0, 0, 1, 1, 1, 1, 0, 100]](image))
print(max_pool(image, 2), max_pool(reshape(vector(1..8), [2, 2, 2]), 2))

network Running : real^3 -> real^1 { recurrent(input, 1, identity) }
print(Running[[1, 10, 0]]([1, 2, 3]))

network Normed : real^2 -> real^2 { layer_norm(input) }
assert_close(member(Normed)([10, 30]), [-1, 1], 1e-6)

# Dropout is off in the risk. In a gradient it keeps the mean and, at 0.75, has the second moment 4.
network Dropped : real^1 -> real { input |> dropout(0.75) |> dense(1, offset = false) }
let S = examples(ones([40000, 1]), zeros(40000))
loss output(h, x, y) = h(x)
print(risk(Dropped[[1]], squared, S), Dropped[[1]]([1]))
assert_close(gradient(Dropped[[1]], output, S), [1], 0.03)
assert_close(gradient(Dropped[[1]], squared, S), [8], 0.03)

let start = glorot(200, 100)
print(max(abs(start)) <= sqrt(6 / 300), abs(variance(start) * 150 - 1) < 0.03)
