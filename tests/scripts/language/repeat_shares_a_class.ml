# The class has one owner, the learner, while every worker borrows it to look for rows. Its count of
# owners must survive that. The constant fitted to one example has no loss on it.
distribution Noise {
  x ~ uniform({0})
  y ~ normal(0, 1)
  (x, y)
}
for round in 1..25 {
  let A = erm(Polynomial(0), squared)
  let risks = repeat(2000, fn() { let S = sample(Noise, 1); risk(A(S), squared, S) })
  assert(max(risks) < 1e-20)
}
print("done")
