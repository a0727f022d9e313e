map: {b: 1, a: [x, {z: true, k: 1.5}], c: {}, d: [], e: ""}
list: [1, two, [3], {four: 4}]
text: "one\ntwo\n"
spelled: {a: yes, b: Off, c: 2001-01-01, d: &x [1], e: *x, 1: number, y: key, f: 1, f: 2, g: {<<: {h: 1}, i: 2}}
