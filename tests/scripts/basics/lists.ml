# Functions over lists of any values.
print(map(fn(x) = x^2, 1..3), filter(fn(t) = t != "b", ["a", "b"]), map(sqrt, []))
print(zip([1, 2], ["a", "b"], 5..6), zip([], []))
print(vector(3..5), vector(3..2), vector({"x", "y"}), vector((1, "a")))
print(fields({b: 1, "a c": 2}), fields({}))
print(missing(nan), missing(nil), missing(""), missing([1, nan]), missing(["a", nil]))
print(where([1, -2] > 0, [5, 6], 0), where([true, false], "yes", ["x", "y"]), where(true, "a", 1))
print(clamp([-5, 0.5, 5], 0, 1), threshold([-1, 0, 2]), identity("a"), softmax([1000, 1000]))
print(text(softmax([[0, 0], [-inf, 5]], axis = 2)))
