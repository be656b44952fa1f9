# 2000 began 30 * 365 + 7 days after 1970, and was a leap year: 25 March is 31 + 29 + 24 days on.
let spellings = [
  "2000-03-25", "2000/3/25", "20000325", "25.3.2000", "25/03/2000", "3/25/2000", "25 March 2000",
  "Mar 25, 2000", "25-MAR-2000", "March 25th, 2000", "2000-03-25T23:59:00Z", " 2000-03-25 8:30",
]
print(unique(map(date, spellings)))
print(date("1969-12-31").days, date("1.2.2000").month, date("2/2/2000").day)
for wrong in ["1/2/2000", "2100-02-29", "2000-13-01", "25/3/00", "soon", "2000-03-25x"] {
  print(words(attempt(fn() = date(wrong)).error, "\n")[1])
}
