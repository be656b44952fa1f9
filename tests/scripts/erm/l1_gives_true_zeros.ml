# Each weight sees its own examples. The first has a pull of 3/4 and the second of 1/4, against a
# penalty of 1/2.
let S = examples([[1, 0], [1, 0], [1, 0], [0, 1]], [3, 3, 3, 5])
let h = erm(Linear(real^2, offset = false), absolute, S, l1 = 0.5)
print(h.w[2] == 0, format("{:.9f}", h.w[1]))
