package review

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/git"
	"sidepocket/backend/base/textfile"
	"sidepocket/backend/core/media"
)

// largestHashed is the largest file that is known by its content rather than by its size and time.
const largestHashed = 1 << 20

var sourceForm = regexp.MustCompile(`^((saved|git|lfs):[0-9a-f]{40,64}|disk:(?s:.+))$`)

// Content gives a picture's version, as File names it.
func (s *Service) Content(ctx context.Context, person string, id int64, source string) ([]byte, error) {
	session, err := s.Folder(ctx, person, id)
	if err != nil {
		return nil, err
	}
	v := &version{source: source}
	if sourceForm.MatchString(source) {
		err = s.read(ctx, session.Folder, []*version{v}, media.MaxBytes)
	}
	if err == nil && !v.read {
		err = fault.New(fault.NotFound, "That version cannot be read.").Fix("Open the changes again.")
	}
	return v.data, err
}

// read fills in versions. One that cannot be read says so in missing.
func (s *Service) read(ctx context.Context, dir string, versions []*version, limit int64) error {
	var objects []*version
	for _, v := range versions {
		switch kind, name, _ := strings.Cut(v.source, ":"); kind {
		case "git", "lfs":
			objects = append(objects, v)
		case "saved":
			v.take(s.Changes.Content(ctx, name))
		default:
			v.take(readDisk(dir, name, limit))
		}
	}
	if objects == nil {
		return context.Cause(ctx)
	}
	repo, err := git.Open(ctx, dir, nil)
	if err != nil {
		return err
	}
	objects = slices.DeleteFunc(objects, func(v *version) bool { return v.readLFS(repo, limit) })
	return readObjects(ctx, repo, objects, "--batch")
}

func (v *version) take(data []byte, err error) {
	if v.data, v.read = data, err == nil; err != nil {
		v.missing = "cannot be read. " + strings.TrimSuffix(err.Error(), ".")
	}
}

// readObjects fills in sizes, and with --batch the bytes too.
func readObjects(ctx context.Context, repo *git.Repo, versions []*version, option string) error {
	var names, output bytes.Buffer
	for _, v := range versions {
		names.WriteString(strings.TrimPrefix(v.source, "git:") + "\n")
	}
	if err := repo.Run(ctx, git.Call{Stdin: &names, Stdout: &output}, "cat-file", option); err != nil {
		return err
	}
	for _, v := range versions {
		head, _ := output.ReadString('\n') // One that is cut short is no object's.
		if _, err := fmt.Sscan(head, new(string), new(string), &v.size); err != nil {
			v.source, v.missing = "", "is not in this copy of the repository"
		} else if option == "--batch" {
			v.data, v.read = output.Next(int(v.size)), true
			output.Next(1)
		}
	}
	return nil
}

// readDisk gives a file's bytes, or a link's target. Nothing leads it out of dir.
func readDisk(dir, name string, limit int64) ([]byte, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	switch info, err := root.Lstat(name); {
	case err != nil:
		return nil, err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := root.Readlink(name)
		return []byte(target), err
	case !info.Mode().IsRegular() || info.Size() > limit:
		return nil, fs.ErrInvalid
	}
	return textfile.ReadFirst(root.Open, name, limit)
}

// fingerprint is different whenever the file is, and "" for what is neither a file nor a link.
func fingerprint(root *os.Root, name string) string {
	switch info, err := root.Lstat(name); {
	case err != nil:
		return "gone"
	case info.Mode()&fs.ModeType&^fs.ModeSymlink != 0:
		return ""
	case info.Size() > largestHashed:
		return fmt.Sprint(info.Mode(), info.Size(), info.ModTime().UnixNano())
	default:
		data, _ := readDisk(root.Name(), name, largestHashed) // Git then fails to read it too.
		return fmt.Sprintf("%v %.12x", info.Mode(), sha256.Sum256(data))
	}
}
