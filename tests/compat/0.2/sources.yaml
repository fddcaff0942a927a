format: 1
sources: [sum.c]
params: {n: 100}
args: "{n}"
stdin: passes.txt
environment: {SCALE: "{threads}"}
folder: .
link: [-lm]
