# Cutting, joining and reading texts.
print(words("  a b\t c\n"), words("a,,b,", ","), words("a::b", "::"), words("né", ""), words(""))
print(join(["a", "b"]), join([2024, 3], "-"), join([], ",") == "")
print(lower("MiXed 1"), lower("ÅNGSTRÖM ΔΩ"), contains("overfit", "fit"), contains("a", "A"))
print(number(" -1.5e3 "), number("inf"), number(".5"), number(true), number(4))
