package loader_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kply/kply/loader"
)

func ExampleParse() {
	objects, err := loader.Parse("web.yaml", []byte("kind: Service\nmetadata: {name: web}\n---\nkind: Ingress\nmetadata: {name: web}\n"))
	fmt.Println(objects[0].Id(), objects[1].Id(), err)

	_, err = loader.Parse("web.yaml", []byte("kind: Service\nmetadata:\n  nme: web\n"))
	fmt.Println(err)
	// Output:
	// Service "web" Ingress "web" <nil>
	// web.yaml:3:3: error: Service has no metadata.name
}

func TestParseGivesThePlaceOfAFault(t *testing.T) {
	for text, want := range map[string]string{
		"kind: A\nmetadata: {name: a}\nx: \xff\n":    "f:3:4: error: text is not valid UTF-8",
		"kind: A\n\tmetadata: {name: a}\n":           "f:2",
		" kind: A\n metadata: {name: a}\nspec: {}\n": "f:3:1: error: ",
	} {
		if objects, err := loader.Parse("f", []byte(text)); objects != nil || err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestParseKeepsNothingOfItsInput(t *testing.T) {
	data := []byte("kind: A\nmetadata:\n  name: a\n")
	objects, err := loader.Parse("f", data)
	clear(data)
	if err != nil || objects[0].Id().Name != "a" {
		t.Errorf("got %v, %v", objects, err)
	}
}
