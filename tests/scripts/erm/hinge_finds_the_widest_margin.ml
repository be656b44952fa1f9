# The nearest points of the two labels are 2 and 4, so the margins are 1 at w = 1, b = -3.
let h = erm(Linear(real, {0, 1}), hinge, examples([0, 2, 4, 9], [0, 0, 1, 1]), l2 = 0.001)
print(format("{:.9f} {:.9f}", h.w[1], h.b), h.fit.exact)
