//! The terms in which the table describes a program.

/// What a program does with its arguments.
pub struct Program {
    /// Each operand's role. The last one repeats.
    pub operands: &'static [Role],
    pub switches: &'static [Switch],
    /// Each option's spellings, separated by blanks, and what it does. An entry for `--` applies to
    /// the arguments after it; one that takes no value means that options may still follow.
    pub options: &'static [(&'static str, &'static [Does])],
}

#[derive(Clone, Copy, Debug)]
pub enum Does {
    /// Takes a value, attached or as the next argument.
    Takes(Role),
    /// Takes a value only if it is attached.
    Joins(Role),
    /// Its value, and all that follows, are operands in this role.
    Starts(&'static [Role]),
    /// Changes the roles of the operands.
    Operands(&'static [Role]),
    On(Switch),
    Off(Switch),
}

/// What an operand, or an option's value, is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Text,
    /// A file or folder of which only names and sizes are shown.
    Name,
    Read,
    /// A file that is read for a number, so that it need not be known in advance.
    Count,
    /// A file, or with [`Switch::Recursive`] a folder, whose content is shown.
    Search,
    /// May be a file that is read.
    Maybe,
    /// Written; `-` is the standard output.
    Write,
    /// Written even if named `-`, and with [`Switch::Recursive`] so is all under it.
    Change,
    /// Rewritten in place; a backup is made if there is a [`Role::Suffix`].
    Update,
    Suffix,
    Remove,
    Make,
    /// A file that is rewritten, or a folder in which some are.
    Rewrite,
    /// A folder that gets files which are not named.
    Fill,
    /// A compiler's output. A build product is the compiler's own business; any other name is an edit.
    Product,
    /// Replaced by its compressed or uncompressed form.
    Packed,
    /// Read, or with [`Switch::Creates`] written.
    Archive,
    /// Written, with `.zip` added if it has no extension.
    Zip,
    /// Copied, moved or linked to the last operand, or into the [`Role::Target`].
    Source,
    Target,
    /// The folder that later arguments count from.
    Folder,
    /// A package of a workspace, in whose folder the program runs.
    Package,
    /// `if=FILE` and `of=FILE`.
    Assigned,
    /// Text, or the name of a file to read after `@` or `<`.
    Data,
    Url,
    /// A file of code that is run. The arguments after it are its own.
    Script,
    /// A file of code that is run, or something else such as the name of a test.
    Test,
    /// Bash code, followed by its arguments.
    Shell,
    /// Bash code by itself.
    Snippet,
    /// The first word of Bash code that runs to the end of the arguments.
    Line,
    ShellOption,
    /// A library's name, unless it has code in it.
    Module,
    /// SQL, unless it has one of SQLite's commands that touch files.
    Sql,
    /// Code in another language, or anything else that cannot be followed.
    Code,
    Sed,
    Awk,
    /// A file that awk reads, or `name=value`.
    Input,
    Patch,
    /// Another command, perhaps after assignments.
    Command,
    /// Another command, which the launcher also finds or installs.
    Launch,
    /// Picks the row `PROGRAM OPERAND`, if there is one.
    Sub,
    /// The mode that modegate is told to switch to.
    Mode,
    /// The text that `xargs` replaces.
    Placeholder,
    /// Git: a revision, `REVISION:PATH`, or a path.
    Tracked,
    /// Git: a branch, tag or remote that is made or changed.
    Ref,
    /// Git: a revision that the work tree is changed to.
    Revision,
    /// Git: a path or pattern whose content is shown.
    Shown,
    /// Git: a path, pattern or revision that is searched.
    Grepped,
    /// Git: `key=value` for one command.
    Setting,
    /// Git: a key, which is stored if a value follows.
    Key,
    /// Filters of a search: grep's, ripgrep's, and an exclusion of files and folders alike.
    Include,
    Exclude,
    ExcludeFolder,
    Glob,
    Type,
    Skip,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    /// Does nothing but what its arguments' roles say.
    Plain,
    /// An option that is not listed makes the command unclear.
    Strict,
    /// Options are never combined or abbreviated.
    Whole,
    /// The first argument holds options even without a dash.
    Bundled,
    /// An option gave the script, so the first operand has the role of the second.
    Scripted,
    /// Without operands it takes code from its input.
    NeedsOperand,
    /// Without operands it searches the current folder. ripgrep reads a pipe instead.
    SearchesHere,
    PrefersPipe,
    /// Rewrites files that it does not name, unless a subcommand is picked.
    Rewrites,
    /// Rewrites files if `--fix` or the like is anywhere among its arguments.
    MayFix,
    /// Used in a way that cannot be followed.
    Opaque,
    /// Only reports what it would change, unless it is also `Wet`.
    Dry,
    Wet,
    Recursive,
    FollowsLinks,
    SkipsIgnored,
    SkipsDots,
    /// ripgrep's `-u`: skips one kind of file fewer each time.
    Unrestricts,
    /// Its filters are not understood, so none is counted on.
    Unfiltered,
    /// Prints the names of files, one a line.
    PrintsNames,
    /// Prints some lines of its input, each whole.
    PicksLines,
    /// Adds the words of its input to the command.
    TakesInput,
    Moves,
    HardLinks,
    SoftLinks,
    /// A link's target counts from the current folder.
    Relative,
    /// The destination is never a folder to put things in.
    NoTarget,
    /// Nor is it if it is a link.
    KeepsLink,
    /// `host:path` is on another machine.
    Remote,
    /// A source that ends in a slash stands for what is in it.
    Syncs,
    /// Deletes what the destination has and the source does not.
    Prunes,
    Creates,
    /// Unpacks into the [`Role::Target`], else the current folder.
    Extracts,
    Decompresses,
    /// Leaves the original in place.
    Keeps,
    /// Saves each URL under its last component.
    Saves,
    ShowsHistory,
    /// Runs the code in its folder's `Makefile` or `package.json`.
    RunsMakefile,
    RunsPackage,
    /// An operand that is no subcommand is a script.
    RunsOperand,
    ChangesPolicy,
}
