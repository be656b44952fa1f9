import "racing.ml"

hypothesis Ratings(users, items, k) : (1..users) * (1..items) -> real {
  param U in real^(users, k)
  param V in real^(items, k)
  bias generosity in real^users
  bias quality in real^items
  fn predict(x) {
    let (user, item) = x
    dot(U[user], V[item]) + generosity[user] + quality[item]
  }
}
race(Ratings(6000, 4000, 16), squared)
