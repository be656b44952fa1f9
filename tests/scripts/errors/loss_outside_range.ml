loss narrow(h, x, y) in interval(0, 1) = (h(x) - y)^2
risk(fn(x) = x, narrow, examples([1, 3], [1, 1]))
