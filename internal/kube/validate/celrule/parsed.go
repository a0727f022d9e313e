package celrule

import (
	"net/netip"
	"net/url"
	"reflect"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kply/kply/internal/kube/apiobject"
)

// A parsed value is a quantity, URL or address that a rule has made of a text.
// Only functions look into it: an operator leaves the rule unevaluated.
type parsed struct{ value any }

func (parsed) ConvertToNative(reflect.Type) (any, error) { return nil, ErrUnsupported }
func (parsed) ConvertToType(ref.Type) ref.Val            { panic(ErrUnsupported) }
func (parsed) Equal(ref.Val) ref.Val                     { panic(ErrUnsupported) }
func (parsed) Type() ref.Type                            { return types.DynType }
func (p parsed) Value() any                              { return p.value }

// A syntax reads one kind of value.
type syntax[T any] func(text string) (value T, ok bool)

func (s syntax[T]) fits(a ...ref.Val) any {
	_, ok := s(text(a[0]))
	return ok
}

func (s syntax[T]) parse(a ...ref.Val) any {
	value, ok := s(text(a[0]))
	if !ok {
		return types.NewErrFromString("the text does not convert")
	}
	return parsed{value}
}

// method makes a function of a parsed value alone.
func method[T, Result any](f func(T) Result) function {
	return func(a ...ref.Val) any { return f(a[0].Value().(T)) }
}

func quantityFunctions() map[string]function {
	quantity := syntax[resource.Quantity](func(text string) (resource.Quantity, bool) {
		q, ok := apiobject.Quantity(text)
		return q, ok && text == strings.TrimSpace(text)
	})
	order := func(a []ref.Val) int {
		q := a[0].Value().(resource.Quantity)
		return q.Cmp(a[1].Value().(resource.Quantity))
	}
	return map[string]function{
		"isQuantity":    quantity.fits,
		"quantity":      quantity.parse,
		"compareTo":     func(a ...ref.Val) any { return order(a) },
		"isLessThan":    func(a ...ref.Val) any { return order(a) < 0 },
		"isGreaterThan": func(a ...ref.Val) any { return order(a) > 0 },
	}
}

func urlFunctions() map[string]function {
	link := syntax[*url.URL](func(text string) (*url.URL, bool) {
		if _, err := url.ParseRequestURI(text); err != nil {
			return nil, false
		}
		u, err := url.Parse(text) // Only this knows a fragment.
		return u, err == nil
	})
	return map[string]function{
		"isURL":          link.fits,
		"url":            link.parse,
		"getScheme":      method(func(u *url.URL) string { return u.Scheme }),
		"getHost":        method(func(u *url.URL) string { return u.Host }),
		"getHostname":    method((*url.URL).Hostname),
		"getPort":        method((*url.URL).Port),
		"getEscapedPath": method((*url.URL).EscapedPath),
	}
}

func addressFunctions() map[string]function {
	ip := syntax[netip.Addr](func(text string) (netip.Addr, bool) {
		address, err := netip.ParseAddr(text)
		return address, err == nil && address.Zone() == "" && !address.Is4In6()
	})
	cidr := syntax[netip.Prefix](func(text string) (netip.Prefix, bool) {
		prefix, err := netip.ParsePrefix(text)
		return prefix, err == nil && !prefix.Addr().Is4In6()
	})
	return map[string]function{
		"isIP":   ip.fits,
		"isCIDR": cidr.fits,
		"cidr":   cidr.parse,
		"ip": func(a ...ref.Val) any {
			if prefix, ok := a[0].Value().(netip.Prefix); ok {
				return parsed{prefix.Addr()}
			}
			return ip.parse(a...)
		},
		"prefixLength": method(netip.Prefix.Bits),
		"family": method(func(address netip.Addr) int {
			if address.Is4() {
				return 4
			}
			return 6
		}),
	}
}
