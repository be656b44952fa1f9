# The slopes of logsumexp are the softmax, which does not change when all scores rise together.
print(grad(logsumexp)([1e17, 1e17]))
assert_close(grad(logsumexp)([1e12, 1e12 + 1]), [1, exp(1)] / (1 + exp(1)))
