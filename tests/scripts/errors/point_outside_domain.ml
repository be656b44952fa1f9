member(Linear({maths: 1..20, talk: 1..5}))((21, 1))
