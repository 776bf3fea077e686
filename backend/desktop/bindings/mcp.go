package bindings

type MCP struct{ Deps }

func (s *MCP) Unused() bool { return true }
