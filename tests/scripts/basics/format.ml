# The fields of a template, and tables.
print(format("{} {} {} {} {{}}", "a", 0.5, [1, 2], nil))
print(format("{:.2f} {:.1e} {:.3g} {:.1%} {:d} {:.3}", 2 / 3, 12345, 0.00012345, 0.256, 7, pi))
print(format("[{:5}] [{:5}] [{:>5}] [{:*^5}] [{:<6.2f}]", 1, "é", "ab", "x", 1))
print(format("{:+.1f} {:06.2f} {:,} {:,.1f} {:.1f}", 1, -1.5, 1234567, -999999.99, -0.01))
print(format("{:.1f} {:.1f} {:.1f} {:.1f}", nan, -inf, [0.26, 1], true))
print(table([{name: "Ann", risk: 1 / 3, m: 1000000}, {name: "Björn", m: 5, note: "late"}]))
