" Vim takes .ml for OCaml, so a script says what it is on its first line: "# hypo", or a #! line.
autocmd BufRead,BufNewFile *.ml if getline(1) =~? '^#\(!.*\|\s*\)\<hypo\>' | setlocal filetype=hypo | endif
