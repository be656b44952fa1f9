fn inner(v) = v + [1, 2]
fn outer(v) = 2 * inner(v)
print(outer([1, 2, 3]))
