# 2000 began 30 * 365 + 7 days after 1970, and was a leap year: 25 March is 31 + 29 + 24 days on.
let spellings = [
  "2000-03-25", "2000/3/25", "20000325", "25.3.2000", "25/03/2000", "3/25/2000", "25 March 2000",
  "Mar 25, 2000", "25-MAR-2000", "March 25th, 2000", "2000-03-25T23:59:00Z", " 2000-03-25 8:30",
  "Sat, 25 Mar 2000 10:00:00 GMT", "Saturday, March 25, 2000 at 3 pm", "25th of March 2000",
  "25MAR2000:00:00:00", "2000年3月25日", "20000325T101500Z", "3.25.2000", "2000. 03. 25.",
]
print(unique(map(date, spellings)))
print(date("1969-12-31").days, date("1.2.2000").month, date("2/2/2000").day)
let short = [("3/2/00", "dmy"), ("2/3/2000", "mdy"), ("00-02-03", "ymd"), ("03-Feb-00", "dmy"),
             ("2000-02-03", "dmy")]
assert(all([date(text, order).days == 30 * 365 + 7 + 31 + 2 for (text, order) in short]))
assert(date("1/1/69", "dmy").year == 1969 and date("1/1/68", "dmy").year == 2068)
for wrong in ["1/2/2000", "2100-02-29", "2000-13-01", "25/3/00", "soon", "2000-03-25x"] {
  print(words(attempt(fn() = date(wrong)).error, "\n")[1])
}
