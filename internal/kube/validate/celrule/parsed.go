package celrule

import (
	"net/netip"
	"net/url"
	"reflect"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"github.com/Masterminds/semver/v3"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kply/kply/internal/kube/apiobject"
)

// A parsed value is a quantity, version, URL, address or format that a rule has made of a text.
// Only functions and == look into it: another operator leaves the rule unevaluated.
type parsed struct{ value any }

func (parsed) ConvertToNative(reflect.Type) (any, error) { return nil, ErrUnsupported }
func (parsed) ConvertToType(ref.Type) ref.Val            { panic(ErrUnsupported) }
func (parsed) Type() ref.Type                            { return types.DynType }
func (p parsed) Value() any                              { return p.value }

func (p parsed) Equal(other ref.Val) ref.Val {
	switch own := p.value.(type) {
	case netip.Addr:
		return types.Bool(own == other.Value().(netip.Addr))
	case netip.Prefix:
		return types.Bool(own == other.Value().(netip.Prefix))
	case *url.URL:
		return types.Bool(own.String() == other.Value().(*url.URL).String())
	}
	return types.Bool(order(p, other) == 0)
}

// order compares two quantities, or two versions.
func order(a, b ref.Val) int {
	if version, ok := a.Value().(*semver.Version); ok {
		return version.Compare(b.Value().(*semver.Version))
	}
	quantity := a.Value().(resource.Quantity)
	return quantity.Cmp(b.Value().(resource.Quantity))
}

func orderFunctions() map[string]function {
	return map[string]function{
		"compareTo":     func(a ...ref.Val) any { return order(a[0], a[1]) },
		"isLessThan":    func(a ...ref.Val) any { return order(a[0], a[1]) < 0 },
		"isGreaterThan": func(a ...ref.Val) any { return order(a[0], a[1]) > 0 },
	}
}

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

// of takes a value that is parsed already, or its text.
func (s syntax[T]) of(value ref.Val) (T, bool) {
	if done, ok := value.Value().(T); ok {
		return done, true
	}
	return s(text(value))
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
	// combine takes a quantity or an integer, and leaves its receiver as it is.
	combine := func(operation func(*resource.Quantity, resource.Quantity)) function {
		return func(a ...ref.Val) any {
			result := a[0].Value().(resource.Quantity).DeepCopy()
			if integer, ok := a[1].(types.Int); ok {
				operation(&result, *resource.NewQuantity(int64(integer), resource.DecimalExponent))
			} else {
				operation(&result, a[1].Value().(resource.Quantity))
			}
			return parsed{result}
		}
	}
	return map[string]function{
		"isQuantity":         quantity.fits,
		"quantity":           quantity.parse,
		"add":                combine((*resource.Quantity).Add),
		"sub":                combine((*resource.Quantity).Sub),
		"sign":               method(func(q resource.Quantity) int { return q.Sign() }),
		"asApproximateFloat": method(func(q resource.Quantity) float64 { return q.AsApproximateFloat64() }),
		"isInteger": method(func(q resource.Quantity) bool {
			_, fits := q.AsInt64()
			return fits
		}),
		"asInteger": method(func(q resource.Quantity) any {
			if integer, fits := q.AsInt64(); fits {
				return integer
			}
			return types.NewErrFromString("the quantity is no integer")
		}),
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
		"getQuery":       method(func(u *url.URL) map[string][]string { return u.Query() }),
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
		"ip.isCanonical": func(a ...ref.Val) any {
			address, ok := ip(text(a[0]))
			if !ok {
				return ip.parse(a...)
			}
			return address.String() == text(a[0])
		},
		"containsIP": func(a ...ref.Val) any {
			address, ok := ip.of(a[1])
			if !ok {
				panic(ErrUnsupported)
			}
			return a[0].Value().(netip.Prefix).Contains(address)
		},
		"containsCIDR": func(a ...ref.Val) any {
			whole := a[0].Value().(netip.Prefix)
			part, ok := cidr.of(a[1])
			if !ok {
				panic(ErrUnsupported)
			}
			return whole.Overlaps(part) && whole.Bits() <= part.Bits()
		},
		"masked":               method(func(prefix netip.Prefix) parsed { return parsed{prefix.Masked()} }),
		"prefixLength":         method(netip.Prefix.Bits),
		"isUnspecified":        method(netip.Addr.IsUnspecified),
		"isLoopback":           method(netip.Addr.IsLoopback),
		"isLinkLocalMulticast": method(netip.Addr.IsLinkLocalMulticast),
		"isLinkLocalUnicast":   method(netip.Addr.IsLinkLocalUnicast),
		"isGlobalUnicast":      method(netip.Addr.IsGlobalUnicast),
		"family": method(func(address netip.Addr) int {
			if address.Is4() {
				return 4
			}
			return 6
		}),
	}
}
