# A noisy image is restored by Bayes' rule, with a Gibbs distribution as the prior.
#
# The prior says that neighbouring pixels tend to agree: each pair that does not costs some energy.
# The noise flips each pixel with probability p, so a pixel that differs from what was seen costs
# log((1 - p) / p). The posterior is the Gibbs distribution with the sum of the two energies, and
# each pixel is given the value that is likelier under it (after Geman and Geman 1984).

let (n, p, coupling) = (22, 0.12, 1)
let clean = [[4 < norm([i, j] - 11.5) < 9.5 for j in 1..n] for i in 1..n] + 0
let seen = abs(clean - draw(bernoulli(p), [n, n]))

let pixel = reshape(vector(1..n^2), [n, n])
fn bond(a, b) = ([a, b], fn(x) = coupling * (x[1] != x[2]))
let prior = concat(
  [bond(pixel[i, j], pixel[i, j + 1]) for i in 1..n for j in 1..n - 1],
  [bond(pixel[i, j], pixel[i + 1, j]) for i in 1..n - 1 for j in 1..n])
fn observation(i, j) = ([pixel[i, j]], fn(x) = log((1 - p) / p) * (x[1] != seen[i, j]))
let evidence = [observation(i, j) for i in 1..n for j in 1..n]

let posterior = gibbs([{0, 1} for _ in 1..n^2], concat(prior, evidence))
let restored = reshape(expectation(posterior) > 0.5, [n, n]) + 0

let (before, after) = (mean(seen != clean), mean(restored != clean))
print(format("{:.1%} of the noisy pixels are wrong, and {:.1%} of the restored.", before, after))
plot(concat(clean, seen, restored, axis = 2), title = "Clean, noisy and restored")

assert(after < 0.7 * before)
