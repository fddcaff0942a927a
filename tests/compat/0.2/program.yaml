format: 1
program: sum
params: {n: 100}
args: "{n}"
stdin: passes.txt
environment: {SCALE: "{threads}"}
folder: .
