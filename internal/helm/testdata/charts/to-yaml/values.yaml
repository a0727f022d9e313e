map: {b: 1, a: [x, {z: true, k: 1.5}], c: {}, d: [], e: ""}
list: [1, two, [3], {four: 4}]
text: "one\ntwo\n"
strings: ["y", "No", "on", "~", "null", "true", "1", "1.0", "1e3", "0x1F", "0o17", "017", "089", "1_000", "1:30", ".5", ".inf", "2001-01-01", "2001-01-01T10:00:00Z",
  "", " a", "a ", "a: b", "a:b", "a #b", "#a", "- a", "-a", "? a", "*a", "&a", "!a", "%a", "@a", "`a", "{a}", "[a]", "a, b", "'a'", "\"a\"", "=", "<<", "---", "...", "|", ">",
  "a\tb", "é", "日本", "😀", "a\u00a0b", "a\u2028b", "a\eb", "<a&b>"]
lines: ["a\nb", "a\nb\n", "a\nb\n\n", " a\nb", "\na", "a \nb", "a\n\tb", "a\r\nb", "\n"]
long:
  plain: one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen
  quoted: "one: two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen"
  escaped: "one\ttwo three four five six seven eight nine ten eleven twelve thirteen fourteen  fifteen sixteen seventeen eighteen"
order: {a10: 1, a2: 1, a02: 1, B: 1, b: 1, _c: 1, "10": 1, "9": 1, "y": 1, a-b: 1, a.b: 1, a/b: 1, é: 1, "": 1}
numbers: [0, -1, 1.5, 1000000, 123456789012, 1e21, 1e-7, 0.000001, 9007199254740993, 1.10]
