a: 1
map: {b: 1}
---
c: 2
map: {d: 2}
