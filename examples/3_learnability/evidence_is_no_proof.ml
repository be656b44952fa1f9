# Evidence is no proof: a rule can hold in every case that was ever tried, and be false.
#
# Let mu(k) be 0 if a square above 1 divides k, and else 1 or -1 as k has an even or an odd number
# of prime factors. Mertens conjectured that M(n) = mu(1) + ... + mu(n) stays below sqrt(n) in size
# for all n > 1. No n that breaks it has ever been found, yet Odlyzko and te Riele proved in 1985
# that there are infinitely many. Learning theory promises less than induction would like: a small
# risk, probably, on examples drawn as the old ones were. It says nothing of all n.

let N = 100_000

# A sieve, from the fact that mu sums to 0 over the divisors of any number above 1.
var mu = zeros(N)
mu[1] = 1
for k in 1..N / 2 {
  if mu[k] == 0 { continue }
  for multiple in 2..floor(N / k) { mu[k * multiple] -= mu[k] }
}
let M = cumsum(mu)
let ratio = abs(M) / sqrt(vector(1..N))

print(format("The conjecture holds for all n from 2 to {:,}.", N))
print(format("From 201 to there, |M(n)| is at most about {:.2f} sqrt(n). And still it is false.",
  max(ratio[201..N])))
plot(M, sqrt, fn(n) = -sqrt(n), names = ["M(n)", "sqrt(n)", "-sqrt(n)"], x = "n",
  title = "The Mertens function")

assert(same(mu[1..10], [1, -1, -1, 0, -1, 1, -1, 0, 0, 1]))
assert(sum(M[floor(N / vector(1..N))]) == 1, "the sum of M(N / k) over k is 1")
assert(all(ratio[2..N] < 1))
