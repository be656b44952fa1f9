# All but one of these timestamps lie on a line of slope 1/2, which least deviations then finds.
let seconds = 1.7e9 + 60 * vector(1..21)
let ys = 0.5 * (seconds - 1.7e9) + 1e4 * (vector(1..21) == 7)
let h = erm(Linear(real), absolute, examples(seconds, ys))
print(format("{:.9f}", h.w[1]), h.fit.converged)
