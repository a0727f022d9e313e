---
apiVersion: v1
kind: ConfigMap
metadata:
  name: merge
data:
  value: {{ merge (dict "a" false "b" "" "c" (dict "d" 1)) (dict "a" true "b" "x" "c" (dict "d" 2 "e" 3)) | toJson | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: merge-overwrite
data:
  value: {{ mergeOverwrite (dict "a" true "b" "x" "c" (dict "d" 1) "l" (list 1)) (dict "a" false "b" "" "c" (dict "e" nil) "l" list) | toJson | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: merge-shares
data:
  value: |-
    [{{ $from := dict "m" (dict "a" 1) }}{{ $to := merge dict $from }}{{ $_ := set $to.m "a" 2 }}{{ $from.m.a }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: deep-copy
data:
  value: |-
    [{{ $copy := deepCopy .Values }}{{ $_ := set (index $copy.map.a 1) "z" 2 }}{{ (index .Values.map.a 1).z }} {{ eq (typeOf $copy) (typeOf .Values) }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: deep-copy-types
data:
  value: |-
    [{{ range deepCopy (list 1 1.5 (until 1) (splitList "," "a") (split "," "a") nil) }}{{ typeOf . }} {{ end }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: deep-copy-top
data:
  value: |-
    [{{ $top := deepCopy . }}{{ $top.Capabilities.APIVersions.Has "v1" }} {{ $top.Files.Get "a.txt" }} {{ $top.Release.Name }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: dicts
data:
  value: {{ list (pick .Values.map "b") (omit .Values.map "a") (pluck "b" .Values.map) (unset (dict "a" 1) "a") (dict "odd") | toJson | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: lists
data:
  value: {{ list (uniq (list 1 1 2)) (without (list 1 2) 1) (compact (list "" "a")) (concat (list 1) list) (chunk 2 (until 3)) (slice (until 4) 1 3) (concat list list) | toJson | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: defaults
data:
  value: {{ list (default 1 0) (default 1 false) (default 1 "") (default 1 dict) (coalesce nil "" "a") (ternary 1 2 true) (all 1 0) (any 0 1) | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: indent
data:
  value: {{ list (indent 2 "a\n\nb\n") (nindent 2 "") | toJson | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: strings
data:
  value: {{ list (trunc -2 "abc") (substr 1 9 "abc") (title "a b-c") (camelcase "a_b") (snakecase "aBC") (kebabcase "aB") (abbrev 5 "abcdefg") (wrap 3 "ab cd") (nospace "a b") (quote "é\n" 1) | toJson | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: regex
data:
  value: {{ list (regexReplaceAll "(a)" "banana" "${1}x") (regexFindAll "a." "banana" -1) (regexSplit "a" "banana" 2) (regexMatch "[" "a") | toJson | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: digests
data:
  value: {{ list (sha1sum "a") (sha256sum "a") (sha512sum "a") (adler32sum "a") (b32enc "a") (b64dec "YQ==") | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: semver
data:
  value: {{ list (semverCompare "^1.2" "1.3.0") (semverCompare ">=1.2" "1.3.0-a") (semverCompare ">=1.2-0" "v1.3.0-a") (semver "1.2").Patch | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: paths
data:
  value: {{ list (base "a/b.c") (dir "a/b") (ext "a.b") (clean "a/../b") (urlParse "https://a.example:1/b?c").host (urlquery "a b") (html "<") (js "'") | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: dates
data:
  value: {{ list (dateInZone "2006-01-02" 86400 "UTC") (toDate "2006-01-02Z07" "2001-02-03Z" | unixEpoch) (duration "95") (durationRound "2h10m") | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: chance
data:
  value: {{ list (len (randAlphaNum 8)) (len uuidv4) (randInt 1 2) (len (randBytes 3)) (gt now.Year 2020) (len (shuffle "abc")) | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: passwords
data:
  value: {{ list (derivePassword 1 "long" "a" "b" "c") (hasPrefix "a:$2a$" (htpasswd "a" "b")) (encryptAES "a" "b" | decryptAES "a") | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: certificates
data:
  value: |-
    [{{ $ca := genCA "a" 1 }}{{ $own := genSignedCert "b" nil (list "b.example") 1 $ca }}{{ contains "CERTIFICATE" $own.Cert }} {{ contains "KEY" $own.Key }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: loops
data:
  value: |-
    [{{ range $i, $v := until 5 }}{{ if eq $i 1 }}{{ continue }}{{ else if eq $i 3 }}{{ break }}{{ end }}{{ $v }}{{ end }}{{ with 0 }}a{{ else with 1 }}b{{ end }}]
