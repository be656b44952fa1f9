# Ranking estimates an order, and counts the pairs that it puts the wrong way round.
#
# A search engine need not say how good a page is, only which of two is better. It learns a score,
# of which nothing but the order matters. So stretching the labels by an increasing function changes
# nothing for a ranker, while least squares chases the few largest labels and spoils the order.

domain Page = real^5
let importance = [2, 1, 1, 0, -1]

# Clicks grow exponentially with quality, so a few pages get nearly all of them.
distribution Pages {
  x ~ normal(zeros(5), 1)
  luck ~ normal(0, 1)
  (x, exp(2 * (dot(importance, x) + luck)))
}

let S = sample(Pages, 100)
let ranker = rank(Linear(Page), S)
let regressor = erm(Linear(Page), squared, S)
let best = member(Linear(Page), w = importance)

# Without ties, Kendall's tau is the share of pairs in order less the share out of order.
let T = sample(Pages, 5000)
fn misordered(h) = (1 - kendall_tau(predict(h, T), T.y)) / 2

print("The share of pairs of new pages that each score puts in the wrong order:")
print(format("  {:.1%}  least squares on the clicks", misordered(regressor)))
print(format("  {:.1%}  the ranker, from the same {} pages", misordered(ranker), len(S)))
print(format("  {:.1%}  the best score, which only luck defeats", misordered(best)))

# Two normals disagree in sign with probability angle / pi, where cos(angle) is their correlation.
assert_close(misordered(best), atan(1 / norm(importance)) / pi, tolerance = 0.015)
assert(misordered(ranker) < misordered(best) + 0.04)
assert_close(rank(Linear(Page), examples(S.x, log(S.y), Page)).w, ranker.w)
