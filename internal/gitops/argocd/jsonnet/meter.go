package jsonnet

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/google/go-jsonnet/ast"

	"github.com/kply/kply/internal/support/matchcost"
)

// The limits of one Evaluator. They depend on the programs alone, so what passes on one machine passes on all.
const (
	maxWork matchcost.Steps = 2e10
	// maxSize bounds one string, array or sum of objects.
	maxSize = 1 << 24
	// maxDepth bounds Go's stack, which grows even under tailstrict.
	maxDepth = 200_000
)

// What a program pays.
const (
	workPerExpression = 300
	// workPerItemCopied is also for each character or item that a builtin is given or gives.
	workPerItemCopied  = 8
	workPerItemMade    = 500
	workPerPartPrinted = 2000
	// workBetweenChecks is how much may pass before a cancellation is noticed.
	workBetweenChecks = 1e6
)

// meter follows an evaluation, and ends it with a panic once it passes a limit. go-jsonnet recovers from that.
//
// It cannot see into a builtin, and foresees only the usual ways in which one grows. The others are left to the watchdog.
type meter struct {
	ctx       context.Context
	work      matchcost.Steps
	nextCheck matchcost.Steps
	inspector inspector

	// frames holds the expressions that are under way. After a panic it stays as it was.
	frames []frame
	// objects holds those that the program has evaluated.
	objects map[*ast.DesugaredObject]bool
	// hidden holds the names of their hidden fields.
	hidden  map[string]bool
	failure error
}

type frame struct {
	node ast.Node
	// operands counts the expressions right below it that have ended. Of a call, the first is the function.
	operands int
	// builtin is the function of a call, if that is written in Go, and first is its first argument.
	builtin string
	first   magnitude
}

func newMeter(ctx context.Context) *meter { return &meter{ctx: ctx, inspector: inspector{}} }

// restart is for the next program, which has the work that is left.
func (m *meter) restart() {
	m.frames = nil
	m.objects = map[*ast.DesugaredObject]bool{}
	m.hidden = map[string]bool{}
	m.failure = nil
}

// current returns the expression that is under way, or nil.
func (m *meter) current() ast.Node {
	if len(m.frames) == 0 {
		return nil
	}
	return m.frames[len(m.frames)-1].node
}

func (m *meter) enter(n ast.Node) {
	m.frames = append(m.frames, frame{node: n})
	if len(m.frames) > maxDepth {
		m.stop(errors.New("the Jsonnet program recurses too deep"))
	}
	m.pay(workPerExpression)
	switch n := n.(type) {
	case *ast.DesugaredObject:
		m.noteObject(n)
		m.pay(workPerExpression * float64(len(n.Fields)))
	case *ast.Array:
		m.pay(workPerExpression * float64(len(n.Elements)))
	case *ast.LiteralString:
		m.pay(workPerItemCopied * float64(len(n.Value)))
	}
}

func (m *meter) noteObject(object *ast.DesugaredObject) {
	if m.objects[object] {
		return
	}
	m.objects[object] = true
	for _, field := range object.Fields {
		if name, isLiteral := field.Name.(*ast.LiteralString); isLiteral && field.Hide == ast.ObjectFieldHidden {
			m.hidden[name.Value] = true
		}
	}
}

func (m *meter) leave(result value) {
	last := len(m.frames) - 1
	m.payForResult(m.frames[last], result)
	m.frames = m.frames[:last]
	if last == 0 {
		m.payForPrinting(result, nil)
		return
	}

	above := &m.frames[last-1]
	above.operands++
	// What ends after its two operands is a part of one, which a sum has made a string.
	if isSum(above.node) && above.operands > 2 || prints(above.builtin) {
		m.payForPrinting(result, nil)
	} else if call, isCall := above.node.(*ast.Apply); isCall {
		m.takeOperand(above, call, result)
	}
}

func isSum(n ast.Node) bool {
	binary, isBinary := n.(*ast.Binary)
	return isBinary && binary.Op == ast.BopPlus
}

func prints(builtin string) bool {
	return builtin == "toString" || strings.HasPrefix(builtin, "manifest")
}

func (m *meter) payForResult(ended frame, result value) {
	_, isImport := ended.node.(*ast.ImportStr)
	isCopy := isImport || ended.builtin != ""
	if !isCopy && !isSum(ended.node) {
		return
	}
	made := m.inspector.magnitudeOf(result)
	m.checkSize(made.size)
	// A sum of strings or of objects only links them.
	if isCopy || made.isArray {
		m.pay(workPerItemCopied * made.size)
	}
}

// payForPrinting is for the parts of a value that are evaluated already, and so will be printed with no expression to count.
// One part may be in it any number of times. holders are the values on the way to it.
func (m *meter) payForPrinting(v value, holders []value) {
	m.pay(workPerItemCopied * m.inspector.magnitudeOf(v).size)
	if slices.ContainsFunc(holders, v.is) {
		return
	}
	holders = append(holders, v)
	for _, part := range m.inspector.evaluatedParts(v, m.hidden) {
		m.pay(workPerPartPrinted + workPerItemCopied*float64(len(holders)))
		m.payForPrinting(part, holders)
	}
}

// takeOperand pays for a builtin before it runs, since it first evaluates its arguments in order.
func (m *meter) takeOperand(f *frame, call *ast.Apply, operand value) {
	position := f.operands - 1
	if position == 0 {
		f.builtin = m.inspector.builtinOf(operand)
		return
	}
	isArgument := position <= len(call.Arguments.Positional)+len(call.Arguments.Named)
	if f.builtin == "" || !isArgument || takesConstantTime(f.builtin) {
		return
	}

	argument := m.inspector.magnitudeOf(operand)
	m.pay(workPerItemCopied * argument.size)
	switch {
	case f.builtin == "makeArray" && position == 1:
		m.payForItems(argument.number)
	case position == 1:
		f.first = argument
	case f.builtin == "range":
		m.payForItems(argument.number - f.first.number)
	case f.builtin == "join", f.builtin == "strReplace" && position == 3:
		m.checkSize(f.first.size * argument.size)
	}
}

func takesConstantTime(builtin string) bool {
	switch builtin {
	case "length", "type", "isEmpty", "isNull", "substr", "objectHasEx":
		return true
	}
	return false
}

func (m *meter) payForItems(count float64) {
	// An item takes some 25 times the memory of a character.
	m.checkSize(4 * count)
	m.pay(workPerItemMade * max(count, 0))
}

func (m *meter) checkSize(size float64) {
	if size > maxSize {
		m.stop(errors.New("the Jsonnet program makes a value that is too large"))
	}
}

func (m *meter) pay(work matchcost.Steps) {
	m.work += work
	if m.work < m.nextCheck {
		return
	}
	if m.work > maxWork {
		m.stop(errors.New("the Jsonnet program takes too many steps"))
	}
	if err := m.ctx.Err(); err != nil {
		m.stop(err)
	}
	m.nextCheck = min(m.work+workBetweenChecks, maxWork)
}

func (m *meter) stop(why error) {
	m.failure = why
	panic(why)
}
