if exists('b:current_syntax')
  finish
endif

syntax keyword hypoKeyword let var fn if else for in while break continue return yield import and or not
syntax keyword hypoConstant true false nil pi inf nan
syntax match hypoDeclaration /\v(^|[;{])@<=\s*<(domain|labels|distribution|hypothesis|network|layer|loss|algorithm|param|bias)\ze\s+[^[:space:][:digit:]=+*\/(<>-]/
syntax match hypoNumber /\v<\d[0-9_]*(\.\d[0-9_]*)?([eE][-+]?\d+)?/
syntax region hypoText start=/"/ skip=/\\./ end=/"/ oneline
syntax match hypoComment /#.*/ contains=@Spell
syntax match hypoHelp /##.*/ contains=@Spell

highlight default link hypoKeyword Statement
highlight default link hypoConstant Constant
highlight default link hypoDeclaration Type
highlight default link hypoNumber Number
highlight default link hypoText String
highlight default link hypoComment Comment
highlight default link hypoHelp SpecialComment

let b:current_syntax = 'hypo'
