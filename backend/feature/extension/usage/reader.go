package usage

import (
	"reflect"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
)

// mostPasses bounds how far a value is followed against the order of the text. Each pass takes it at least one step.
const mostPasses = 12

// value is as much as is known of one. nil knows nothing.
type value struct {
	// shape names it in Members. member is "shape.name" for a member of such a value.
	shape, member string
	text          string
	// function is where its parameters are declared, for a function or a class.
	function *scope
	fields   map[string]*value
}

// scope holds variables. One of a function also has its parameters, and what it returns under the name "return".
type scope struct {
	outer      *scope
	variables  map[string]*value
	parameters []*ast.Binding
	// binding is true while the parameters get their values, since a default may call the function itself.
	binding bool
}

func (s *scope) holder(name string) *scope {
	for ; s != nil; s = s.outer {
		if _, declared := s.variables[name]; declared {
			return s
		}
	}
	return nil
}

// reader follows what the app gives a module through variables, calls, objects and classes, whatever names they have.
// A variable keeps the first value that it is seen to get.
type reader struct {
	report    *Report
	arguments []string
	inWindow  bool
	client    string

	made   map[any]*value
	scopes map[any]*scope
	// declaring is true in the first pass, which only finds the variables: one may be used above its declaration.
	declaring, changed bool
}

func (r *reader) follow(program *ast.Program) {
	r.changed = true
	for pass := 0; pass < mostPasses && r.changed; pass++ {
		r.declaring, r.changed = pass == 0, pass == 0
		r.visit(program, r.scopeOf(program, nil))
	}
}

func (r *reader) scopeOf(node ast.Node, outer *scope) *scope {
	if r.scopes[node] == nil {
		r.scopes[node] = &scope{outer: outer, variables: map[string]*value{}}
	}
	return r.scopes[node]
}

// objectOf is the same value in every pass.
func (r *reader) objectOf(node ast.Node) *value {
	if r.made[node] == nil {
		r.made[node] = &value{fields: map[string]*value{}}
	}
	return r.made[node]
}

func (r *reader) set(in map[string]*value, name string, given *value) {
	if r.declaring {
		given = nil
	}
	if in[name] == nil {
		in[name], r.changed = given, r.changed || given != nil
	}
}

// bind gives a value to a name or a pattern, which it may also declare.
func (r *reader) bind(target ast.Node, given *value, in *scope, declares bool) {
	switch target := target.(type) {
	case *ast.Identifier:
		if name := target.Name.String(); declares {
			r.set(in.variables, name, given)
		} else if holder := in.holder(name); holder != nil {
			r.set(holder.variables, name, given)
		}
	case *ast.AssignExpression: // A default.
		r.bind(target.Left, either(given, r.visit(target.Right, in)), in, declares)
	case *ast.ArrayPattern:
		for _, each := range append(target.Elements[:len(target.Elements):len(target.Elements)], target.Rest) {
			r.bind(each, nil, in, declares)
		}
	case *ast.ObjectPattern:
		for _, each := range target.Properties {
			switch each := each.(type) {
			case *ast.PropertyShort:
				r.bind(&each.Name, r.member(given, each.Name.Name.String()), in, declares)
			case *ast.PropertyKeyed:
				r.bind(each.Value, r.member(given, r.visit(each.Key, in).name()), in, declares)
			}
		}
		r.bind(target.Rest, nil, in, declares)
	case *ast.DotExpression:
		if object := r.visit(target.Left, in); object != nil && object.fields != nil {
			r.set(object.fields, target.Identifier.Name.String(), given)
		}
	case *ast.BracketExpression:
		r.visit(target.Left, in)
	}
}

func (v *value) name() string {
	if v == nil {
		return ""
	}
	return v.text
}

func either(a, b *value) *value {
	if a == nil || a.shape == "" && b != nil && b.shape != "" {
		return b
	}
	return a
}

// visit reads a node with all below it, and gives what is known of its value.
func (r *reader) visit(node ast.Node, in *scope) *value {
	if node == nil || reflect.ValueOf(node).IsNil() {
		return nil
	}
	switch node := node.(type) {
	case *ast.StringLiteral:
		return &value{text: node.Value.String()}
	case *ast.Identifier:
		return r.variable(node.Name.String(), in)
	case *ast.ThisExpression:
		return r.variable("this", in)
	case *ast.DotExpression:
		return r.member(r.visit(node.Left, in), node.Identifier.Name.String())
	case *ast.BracketExpression:
		object, key := r.visit(node.Left, in), r.visit(node.Member, in)
		if _, written := node.Member.(*ast.StringLiteral); written {
			return r.member(object, key.text)
		}
	case *ast.PrivateDotExpression:
		return r.member(r.visit(node.Left, in), node.Identifier.Name.String())
	case *ast.OptionalChain:
		return r.visit(node.Expression, in)
	case *ast.Optional:
		return r.visit(node.Expression, in)
	case *ast.AwaitExpression:
		return r.visit(node.Argument, in)
	case *ast.SequenceExpression:
		var last *value
		for _, each := range node.Sequence {
			last = r.visit(each, in)
		}
		return last
	case *ast.ConditionalExpression:
		r.visit(node.Test, in)
		return either(r.visit(node.Consequent, in), r.visit(node.Alternate, in))
	case *ast.BinaryExpression:
		switch left, right := r.visit(node.Left, in), r.visit(node.Right, in); {
		case node.Operator == token.IN && right != nil && right.shape != "":
			r.member(right, left.name())
		case node.Operator == token.LOGICAL_AND:
			return right
		case node.Operator == token.LOGICAL_OR, node.Operator == token.COALESCE:
			return either(left, right)
		}
	case *ast.AssignExpression:
		given := r.visit(node.Right, in)
		if private, is := node.Left.(*ast.PrivateDotExpression); is {
			r.bind(&ast.DotExpression{Left: private.Left, Identifier: private.Identifier.Identifier}, given, in, false)
		}
		r.bind(node.Left, given, in, false)
		return given
	case *ast.Binding:
		r.bind(node.Target, r.visit(node.Initializer, in), in, true)
	case *ast.ForDeclaration:
		r.bind(node.Target, nil, in, true)
	case *ast.CatchStatement:
		r.bind(node.Parameter, nil, r.scopeOf(node, in), true)
		r.visit(node.Body, r.scopeOf(node, in))
	case *ast.FunctionDeclaration:
		r.bind(node.Function.Name, r.visit(node.Function, in), in, true)
	case *ast.ClassDeclaration:
		r.bind(node.Class.Name, r.visit(node.Class, in), in, true)
	case *ast.FunctionLiteral:
		return r.function(node, node.ParameterList, node.Body, in)
	case *ast.ArrowFunctionLiteral:
		return r.function(node, node.ParameterList, node.Body, in)
	case *ast.ExpressionBody:
		r.bind(&ast.Identifier{Name: "return"}, r.visit(node.Expression, in), in, false)
	case *ast.ReturnStatement:
		r.bind(&ast.Identifier{Name: "return"}, r.visit(node.Argument, in), in, false)
	case *ast.ClassLiteral:
		return r.class(node, in)
	case *ast.ObjectLiteral:
		return r.object(node, in)
	case *ast.CallExpression:
		return r.call(node.Callee, node.ArgumentList, in)
	case *ast.NewExpression:
		return either(r.call(node.Callee, node.ArgumentList, in), r.visit(node.Callee, in))
	case *ast.BlockStatement, *ast.ForStatement, *ast.ForInStatement, *ast.ForOfStatement:
		r.below(reflect.ValueOf(node).Elem(), r.scopeOf(node, in))
	case *ast.LabelledStatement:
		r.visit(node.Statement, in)
	case *ast.BranchStatement:
	default:
		r.below(reflect.ValueOf(node).Elem(), in)
	}
	return nil
}

// below visits the nodes in a node's fields, since goja has no walker.
func (r *reader) below(holder reflect.Value, in *scope) {
	switch holder.Kind() { //nolint:exhaustive // No other kind holds a node.
	case reflect.Struct:
		for i := range holder.NumField() {
			if field := holder.Type().Field(i); field.IsExported() && field.Name != "DeclarationList" {
				r.below(holder.Field(i), in)
			}
		}
	case reflect.Slice:
		for i := range holder.Len() {
			r.below(holder.Index(i), in)
		}
	case reflect.Interface, reflect.Pointer:
		if node, is := holder.Interface().(ast.Node); is {
			r.visit(node, in)
		} else if !holder.IsNil() {
			r.below(holder.Elem(), in)
		}
	}
}

func (r *reader) function(node ast.Node, parameters *ast.ParameterList, body ast.Node, outer *scope) *value {
	own := r.scopeOf(node, outer)
	own.parameters = parameters.List
	r.set(own.variables, "return", nil)
	r.visit(parameters, own)
	r.bind(parameters.Rest, nil, own, true)
	r.visit(body, own)
	made := r.objectOf(node)
	made.function = own
	return made
}

// class stands for its instances too.
func (r *reader) class(node *ast.ClassLiteral, outer *scope) *value {
	made, own := r.objectOf(node), r.scopeOf(node, outer)
	own.variables["this"] = made
	r.visit(node.SuperClass, outer)
	for _, element := range node.Body {
		switch element := element.(type) {
		case *ast.MethodDefinition:
			method, name := r.visit(element.Body, own), r.keyOf(element.Key, own)
			if r.set(made.fields, name, method); name == "constructor" {
				made.function = method.function
			}
		case *ast.FieldDefinition:
			r.set(made.fields, r.keyOf(element.Key, own), r.visit(element.Initializer, own))
		default:
			r.visit(element, own)
		}
	}
	return made
}

func (r *reader) keyOf(key ast.Expression, in *scope) string {
	if private, is := key.(*ast.PrivateIdentifier); is {
		return private.Name.String()
	}
	return r.visit(key, in).name()
}

func (r *reader) object(node *ast.ObjectLiteral, in *scope) *value {
	made := r.objectOf(node)
	for _, each := range node.Value {
		switch each := each.(type) {
		case *ast.PropertyShort:
			r.set(made.fields, each.Name.Name.String(), r.visit(&each.Name, in))
		case *ast.PropertyKeyed:
			r.set(made.fields, r.keyOf(each.Key, in), r.visit(each.Value, in))
		default:
			r.visit(each, in)
		}
	}
	if _, hasSchema := made.fields["parameters"]; hasSchema && made.fields["execute"] != nil && !r.inWindow {
		r.tool(made)
	}
	return made
}

func (r *reader) call(callee ast.Expression, list []ast.Expression, in *scope) *value {
	called, arguments := r.visit(callee, in), make([]*value, len(list), len(list)+3)
	for i, each := range list {
		arguments[i] = r.visit(each, in)
	}
	if r.declaring {
		return nil
	}
	if name, is := callee.(*ast.Identifier); is {
		if made, handled := r.bundled(name.Name.String(), append(arguments, nil)[0]); handled {
			return made
		}
	}
	switch {
	case called == nil:
		return nil
	case called.function != nil:
		r.pass(called, arguments...)
		return called.function.variables["return"]
	case called.member != "":
		return either(r.registered(called.member, append(arguments, nil, nil, nil)), &value{shape: called.shape})
	}
	return &value{shape: called.shape}
}

func (r *reader) pass(to *value, arguments ...*value) {
	if to == nil || to.function == nil || to.function.binding {
		return
	}
	to.function.binding = true
	defer func() { to.function.binding = false }()
	for i, parameter := range to.function.parameters[:min(len(arguments), len(to.function.parameters))] {
		r.bind(parameter.Target, arguments[i], to.function, true)
	}
}
