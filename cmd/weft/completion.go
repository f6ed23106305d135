package main

import (
	"github.com/spf13/cobra"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/export"
)

// addCompletion adds the completion command, and teaches it the values of flags.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	words := func(words ...string) cobra.CompletionFunc {
		return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
	}
	values := map[string]cobra.CompletionFunc{
		"format":   words(export.Formats()...),
		"scope":    words(config.ScopePrefix, config.ScopeHost, config.ScopeDomain, config.ScopeWeb),
		"render":   words(config.RenderNever, config.RenderAuto, config.RenderAlways),
		"precheck": words(config.PrecheckNone, config.PrecheckHead),
		"source": func(c *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
			// A file that cannot be read offers no names.
			file, _ := settingsFile(c.Flag("config").Value.String())
			return file.Names(), cobra.ShellCompDirectiveNoFileComp
		},
	}
	for _, c := range root.Commands() {
		if c.Name() == "completion" {
			c.Example = "  source <(weft completion bash)"
		}
		for name, complete := range values {
			_ = c.RegisterFlagCompletionFunc(name, complete) // it fails for a flag that the command lacks
		}
	}
}
