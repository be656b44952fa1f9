import "parts/outer.ml"
import "parts/inner.ml"
bump()
print(count, twice(4))
