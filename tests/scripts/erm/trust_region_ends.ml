# Some random starts put this curve where its slopes overflow or vanish. Each descent must end.
hypothesis Hill : real -> real {
  param b in real^4
  fn predict(dose) = b[1] + (b[2] - b[1]) / (1 + (dose / b[3])^b[4])
}
let doses = 10^linspace(-9, -4, 20)
let responses = predict(Hill[[5, 100, 3e-7, 1.3]], doses)
let S = examples(doses, responses * (1 + 0.001 * draw(normal(0, 1), 20)))
print(all([erm(Hill, squared, S, restarts = 24).fit.objective < 0.02 for trial in 1..4]))
