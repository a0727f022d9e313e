map: {b: 1, a: [x, {z: true, k: 1.5}], c: {}, d: [], e: ""}
list: [1, two, [3], {four: 4}]
text: "one\ntwo\n"
