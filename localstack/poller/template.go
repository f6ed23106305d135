package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/weftcrawl/weft/localstack/iam"
)

// template is a deployed template. The poller reads it because moto drops much of what it says.
type template struct {
	Resources map[string]struct {
		Type       string
		Properties any
	}
	region string
	// refs has the value of Ref for each resource and pseudo parameter.
	refs map[string]string
}

func readTemplate(body, stackName, region string, physicalIDs map[string]string) (*template, error) {
	t := &template{region: region, refs: map[string]string{
		"AWS::AccountId": account, "AWS::Partition": "aws", "AWS::Region": region, "AWS::StackName": stackName,
		"AWS::URLSuffix": "amazonaws.com",
	}}
	maps.Copy(t.refs, physicalIDs)
	return t, json.Unmarshal([]byte(body), t)
}

// each decodes the properties of every resource of a type, with their references resolved.
func each[P any](t *template, kind string, do func(logicalID string, properties P) error) error {
	for _, id := range slices.Sorted(maps.Keys(t.Resources)) {
		if t.Resources[id].Type != kind {
			continue
		}
		var properties P
		data, err := json.Marshal(t.resolve(t.Resources[id].Properties))
		if err == nil {
			err = json.Unmarshal(data, &properties)
		}
		if err == nil {
			err = do(id, properties)
		}
		if err != nil {
			return fmt.Errorf("%s %s: %w", kind, id, err)
		}
	}
	return nil
}

// resolve leaves a reference that it does not know as it is, so decoding fails only if the value matters.
func (t *template) resolve(value any) any {
	switch v := value.(type) {
	case []any:
		resolved := make([]any, len(v))
		for i := range v {
			resolved[i] = t.resolve(v[i])
		}
		return resolved
	case map[string]any:
		resolved := map[string]any{}
		for name := range v {
			resolved[name] = t.resolve(v[name])
			if text, ok := t.intrinsic(name, resolved[name]); ok && len(v) == 1 {
				return text
			}
		}
		return resolved
	}
	return value
}

var placeholder = regexp.MustCompile(`\$\{[^}]*\}`)

func (t *template) intrinsic(name string, argument any) (string, bool) {
	text, isText := argument.(string)
	pair, _ := argument.([]any)
	switch {
	case name == "Ref" && isText:
		return t.lookup(text)
	case name == "Fn::GetAtt" && len(pair) == 2:
		return t.lookup(fmt.Sprint(pair[0], ".", pair[1]))
	case name == "Fn::Sub" && isText:
		known := true
		text = placeholder.ReplaceAllStringFunc(text, func(reference string) string {
			value, ok := t.lookup(reference[2 : len(reference)-1])
			known = known && ok
			return value
		})
		return text, known
	case name == "Fn::Join" && len(pair) == 2:
		values, known := pair[1].([]any)
		parts := make([]string, len(values))
		for i := 0; known && i < len(values); i++ {
			parts[i], known = values[i].(string)
		}
		return strings.Join(parts, fmt.Sprint(pair[0])), known
	}
	return "", false
}

// lookup resolves NAME or NAME.Arn.
func (t *template) lookup(reference string) (string, bool) {
	id, wantARN := strings.CutSuffix(reference, ".Arn")
	name, ok := t.refs[id]
	if !ok || !wantARN {
		return name, ok
	}
	location := t.region + ":" + account + ":"
	arn, ok := map[string]string{
		"AWS::DynamoDB::Table":  "dynamodb:" + location + "table/" + name,
		"AWS::IAM::Role":        "iam::" + account + ":role/" + name,
		"AWS::Lambda::Function": "lambda:" + location + "function:" + name,
		"AWS::Logs::LogGroup":   "logs:" + location + "log-group:" + name + ":*",
		"AWS::S3::Bucket":       "s3:::" + name,
		"AWS::SQS::Queue":       "sqs:" + location + path.Base(name),
	}[t.Resources[id].Type]
	return "arn:aws:" + arn, ok
}

// role gathers the policies that the template gives to a role. AWS's managed policies allow nothing here.
func (t *template) role(arn string) (*iam.Role, error) {
	type policy struct {
		PolicyDocument json.RawMessage
		Roles          []string
	}
	role, name := &iam.Role{}, path.Base(arn)
	err := each(t, "AWS::IAM::Role", func(id string, r struct{ Policies []policy }) error {
		if t.refs[id] != name {
			return nil
		}
		for _, p := range r.Policies {
			if err := role.Attach(p.PolicyDocument); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return role, each(t, "AWS::IAM::Policy", func(_ string, p policy) error {
		if !slices.Contains(p.Roles, name) {
			return nil
		}
		return role.Attach(p.PolicyDocument)
	})
}
