package helm

// What stands in for sprig's draws in a run that must be repeatable.

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ed25519"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
)

// A die always throws the same numbers. With isOther each is the next one instead, so that none is the same by luck.
type die struct {
	source  *rand.Rand
	isOther bool
}

func (d die) throw(sides int) int {
	number := d.source.IntN(sides)
	if d.isOther {
		return (number + 1) % sides
	}
	return number
}

func (d die) text(length int, alphabet string) string {
	text := make([]byte, max(length, 0))
	for i := range text {
		text[i] = alphabet[d.throw(len(alphabet))]
	}
	return string(text)
}

func (d die) bytes(count int) []byte {
	data := make([]byte, count)
	for i := range data {
		data[i] = byte(d.throw(256))
	}
	return data
}

const (
	digits  = "0123456789"
	letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
)

// standIn returns what sprig's function might, without the time that some of them take.
func (f randomFunction) standIn(d die, arguments []reflect.Value) any {
	count := func() int { return int(arguments[0].Int()) }
	hash := func() string { return "$2a$10$" + d.text(53, letters+digits) }
	hex := func(length int) string { return d.text(length, digits+"abcdef") }
	switch f.name {
	case "randAlpha":
		return d.text(count(), letters)
	case "randAlphaNum", "randAscii": // Other characters would make the YAML valid or not by chance.
		return d.text(count(), letters+digits)
	case "randNumeric":
		return d.text(count(), digits)
	case "randBytes":
		return base64.StdEncoding.EncodeToString(d.bytes(count()))
	case "randInt":
		return count() + d.throw(int(arguments[1].Int())-count())
	case "shuffle":
		characters := []rune(arguments[0].String())
		d.source.Shuffle(len(characters), reflect.Swapper(characters))
		return string(inSomeOrder(f.chance, characters))
	case "uuidv4":
		return hex(8) + "-" + hex(4) + "-4" + hex(3) + "-" + d.text(1, "89ab") + hex(3) + "-" + hex(12)
	case "bcrypt":
		return hash()
	case "htpasswd":
		if strings.Contains(arguments[0].String(), ":") {
			return f.original.Call(arguments)[0].String()
		}
		return arguments[0].String() + ":" + hash()
	case "encryptAES":
		return encrypted(arguments[0].String(), arguments[1].String(), d)
	}
	if !slices.Contains([]string{"", "rsa", "dsa", "ecdsa", "ed25519"}, arguments[0].String()) {
		return f.original.Call(arguments)[0].String()
	}
	return keyText(d.key())
}

// encrypted returns what decryptAES reads: the first block, and then the padded text in CBC mode.
func encrypted(password, text string, d die) string {
	if text == "" {
		return ""
	}
	var key [32]byte
	copy(key[:], password)
	block, _ := aes.NewCipher(key[:]) // The key has a valid length.
	padding := aes.BlockSize - len(text)%aes.BlockSize
	data := slices.Concat(d.bytes(aes.BlockSize), []byte(text), bytes.Repeat([]byte{byte(padding)}, padding))
	cipher.NewCBCEncrypter(block, data[:aes.BlockSize]).CryptBlocks(data[aes.BlockSize:], data[aes.BlockSize:])
	return base64.StdEncoding.EncodeToString(data)
}

// key is of the one type whose making and signing depend on nothing but a seed.
func (d die) key() ed25519.PrivateKey { return ed25519.NewKeyFromSeed(d.bytes(ed25519.SeedSize)) }

func keyText(key ed25519.PrivateKey) string {
	encoded, _ := x509.MarshalPKCS8PrivateKey(key) // It knows this type.
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded}))
}

// certificate has sprig make one, and then replaces its number, its dates and its signature.
func (f randomFunction) certificate(d die, arguments []reflect.Value) []reflect.Value {
	key := d.key()
	if len(arguments) < f.signer.Type().NumIn() {
		arguments = append(slices.Clip(arguments), reflect.ValueOf(keyText(key)))
	}
	results := f.signer.Call(arguments)
	if !results[1].IsNil() {
		return results
	}
	pair := reflect.New(results[0].Type()).Elem()
	pair.Set(results[0])
	block, _ := pem.Decode([]byte(pair.FieldByName("Cert").String()))
	made, err := x509.ParseCertificate(block.Bytes)
	if err != nil {
		panic(err) // The template fails with it, as sprig's functions do.
	}
	steady := &x509.Certificate{
		SerialNumber: new(big.Int).SetBytes(d.bytes(16)), NotBefore: f.chance.now, NotAfter: f.chance.now.AddDate(1, 0, 0),
		Subject: pkix.Name{CommonName: made.Subject.CommonName}, DNSNames: made.DNSNames, IPAddresses: made.IPAddresses,
		KeyUsage: made.KeyUsage, ExtKeyUsage: made.ExtKeyUsage, IsCA: made.IsCA, BasicConstraintsValid: true,
	}
	block.Bytes, err = x509.CreateCertificate(nil, steady, steady, made.PublicKey, key)
	if err != nil {
		panic(err)
	}
	pair.FieldByName("Cert").SetString(string(pem.EncodeToMemory(block)))
	return []reflect.Value{pair, results[1]}
}
