# What a script knows of its own run.

## The words that follow the script's name on the command line, as a list of texts.
##     len(args)
let args = _args()

## Calls f() and gives {ok, value, error}: its value, or the message of the error that stopped it.
## An interrupt or a limit is not caught.
##     attempt(fn() = [1, 2][3]).ok
fn attempt(f) {
  _catch()
  f()
}
