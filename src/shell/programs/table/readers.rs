//! Programs that mostly read. A `Plain` row lists only options that are harmless in both the GNU
//! and the BSD program. One that takes a value in only one of them is listed without it.

use crate::shell::programs::readers::{
    date, fd, gofmt, jq, lists_here, ls, picks_lines, strings, tree, yq,
};
use crate::shell::programs::{awk::awk, commands, find::find as find_files, search, sed::sed};

programs! {
    "echo" | "true" | "false" | ":" | "sleep" | "seq" | "expr" | "printf" | "test" | "[": Plain Literal [];
    "pwd" | "whoami" | "nproc" | "printenv" | "uptime": Plain [] "-LP0 --all";
    "basename" | "dirname": Plain [] "-az -s=";
    "tr": Plain [] "-cCdstu --complement --delete --squeeze-repeats";
    "which" | "type": Plain [] "-afpPst";
    "id": Plain [] "-gGnru";
    "uname": Plain [] "-aimnoprsv";
    "ps": Plain [] "-AacdefhjlmMrTvwx -GgopStUu= --sort= --pid= --ppid= --forest --no-headers";
    "pgrep": Plain [] "-acfilnovx -dGgPtUu=";
    "realpath" | "readlink": Plain [] "-efLmnPqsz --canonicalize --relative-to= --relative-base=";
    "command": Plain Strict Leading [] "-pvV" => commands::command;
    "ls" | "dir": Plain [Name] "-aAbBcCdDefFgGhHiIklLmnNoOpqQrRsStTuUvwxXZ1@ --all --almost-all --classify? \
        --color? --directory --full-time --group-directories-first --hide= --human-readable --ignore= \
        --recursive --reverse --size --sort= --time= --time-style=" => lists_here, ls;
    "du": Plain [Name] "-0aAbcDgHhklLmPsSx -Bdt= --all --apparent-size --bytes --exclude= --human-readable \
        --max-depth= --summarize --total" { Read: "-X= --exclude-from= --files0-from=" } => lists_here;
    "df": Plain [Name] "-ahHiklmPT --human-readable --output? --total";
    "stat": Plain [Name] "-fFlLnqrstx -c= --dereference --format= --printf= --terse";
    "tree": Plain Strict [Name] "-aAcCdDfFghiJlnNpqQrsStuUvxX -LPI= --charset= --dirsfirst --du --filelimit= \
        --gitignore --ignore-case --matchdirs --noreport --prune --sort=" { Write: "-o=" } => tree, lists_here;
    "file": Plain [Name] "-bhiIkLN --brief --mime --mime-type --mime-encoding"
        { Read: "-fm= --files-from= --magic-file=", Opaque: "-C --compile" };
    "date": Plain [] "-Ru -drv= -I? --date= --iso-8601? --rfc-3339= --utc" { Maybe: "-f= --file=" } => date;
    "wc": Plain [Count] "-clLmw --bytes --chars --lines --max-line-length --words" { Read: "--files0-from=" };
    "md5sum" | "sha1sum" | "sha224sum" | "sha256sum" | "sha384sum" | "sha512sum" | "shasum" | "b2sum" | "cksum"
    | "md5": Plain [Count] "-bqrt -a= --algorithm= --binary --tag";
    "cat": Plain [Read] "-AbeEnstTuv --number --number-nonblank --show-all --squeeze-blank";
    "zcat" | "gzcat" | "bzcat" | "xzcat" | "zstdcat": Plain [Search] "-fq";
    "head" | "tail" | "ghead" | "gtail": Plain [Read] "-0123456789fFqrvz -cns= --bytes= --follow? --lines= \
        --pid= --quiet --retry --verbose" => picks_lines;
    "tac" | "rev": Plain [Read] "-br -s= --separator=";
    "nl": Plain [Read] "-p -bdfhilnsvw= --body-numbering= --number-width=";
    "cut": Plain [Read] "-nswz -bcdf= --bytes= --characters= --complement --delimiter= --fields= --output-delimiter=";
    "paste": Plain [Read] "-s -d= --delimiters= --serial";
    "join": Plain [Read] "-i -12aejotv= --header";
    "comm": Plain [Read] "-123i";
    "cmp": Plain [Read] "-bls -in= --quiet --silent";
    "column": Plain [Read] "-tx -cosN= --table";
    "fold" | "fmt": Plain [Read] "-0123456789bs -w= --spaces --width=";
    "expand" | "unexpand": Plain [Read] "-ai -t= --tabs=";
    "strings": Plain [Read] "-0123456789a -nt=" => strings;
    "od": Plain [Read] "-abcdfilosvx -AjNt= -w?";
    "hexdump" | "hd": Plain [Read] "-bcCdovx -ens=" { Read: "-f=" };
    "base64" | "base32": Plain [Read] "-dD -bw= --decode --wrap=" { Maybe: "-i? --input=", Write: "-o= --output=" };
    "xxd": Plain Whole [Read, Write] "-a -b -e -E -i -p -ps -r -u -c= -g= -l= -o= -s=";
    "uniq": Plain [Read, Write] "-cdiu -fsw= --count --ignore-case --repeated --unique";
    "bat" | "batcat": Plain [Read] "-AnpP -lrH= --color= --language= --line-range= --number --paging= --plain \
        --style= --theme=" { Shell: "--pager=" };
    "sort" | "gsort": Plain Strict [Read] "-bcCdfghiMmnRrsuVz -ktS= --buffer-size= --check? --field-separator= \
        --general-numeric-sort --human-numeric-sort --ignore-case --key= --merge --numeric-sort --parallel= \
        --random-sort --reverse --sort= --stable --unique --version-sort --zero-terminated"
        { Write: "-o= --output=", Read: "--files0-from= --random-source=", Fill: "-T=" } => picks_lines;
    "diff" | "colordiff": Plain [] "-0123456789aBbcdEeiNnpqrsTtuwyZ -CDFILSUWx= --brief --color? --context? --exclude= \
        --ignore-all-space --ignore-blank-lines --ignore-case --ignore-matching-lines= --ignore-space-change \
        --label= --new-file --recursive --side-by-side --strip-trailing-cr --suppress-common-lines --text \
        --unified? --width=" { Search: "--from-file= --to-file=", Read: "-X= --exclude-from=" } => search::diff;
    "jq" | "gojq": Plain [] "-acCefjMnrRsS --arg== --argjson== --args --ascii-output --color-output \
        --compact-output --exit-status --from-file --indent= --join-output --jsonargs --monochrome-output \
        --null-input --raw-input --raw-output --seq --slurp --sort-keys --stream --tab --unbuffered"
        { Read: "--slurpfile== --rawfile==" } => jq;
    "yq": Plain Strict [] "-0cCeiMnNPrSyY -Iop= --arg== --argjson== --exit-status --in-place --indent= --inplace \
        --input-format= --no-colors --no-doc --null-input --output-format= --prettyPrint --raw-output \
        --unwrapScalar? --yaml-output" => yq;
    "grep" | "egrep" | "fgrep" | "ggrep" | "zgrep" | "ugrep": Plain [] "-0123456789abcEFGHhIiLlnoPqRrSsTUvwxZz \
        -ABCDdem= --after-context= --before-context= --binary --binary-files= --byte-offset --color? --colour? \
        --context= --count --dereference-recursive --directories= --exclude= --exclude-dir= --extended-regexp \
        --files-with-matches --files-without-match --fixed-strings --group-separator? --ignore-case --include= \
        --invert-match --label= --line-buffered --line-number --line-regexp --max-count= --no-filename \
        --no-group-separator --no-messages --null --null-data --only-matching --perl-regexp --quiet --recursive \
        --regexp= --silent --text --with-filename --word-regexp"
        { Read: "-f= --file= --exclude-from= --include-from= --from=",
          Opaque: "-Q --filter= --config? --save-config? --pager? --view? --query?" } => search::grep;
    "rgrep" | "ack" | "ag" | "ug": [] "-cilnvw -ABCem= --include= --exclude= --exclude-dir=" => search::grep;
    "rg": Plain Strict [] "-0.abcFHhIiLlNnoPpqSsUuVvwxz -ABCdEegjMmrTt= --after-context= --before-context= --binary \
        --byte-offset --case-sensitive --color= --colors= --column --context= --context-separator= --count \
        --count-matches --crlf --encoding= --engine= --field-match-separator= --files --files-with-matches \
        --files-without-match --fixed-strings --follow --glob= --glob-case-insensitive --heading --hidden --iglob= \
        --ignore-case --ignore-file= --include-zero --invert-match --json --line-buffered --line-number \
        --line-regexp --max-columns= --max-columns-preview --max-count= --max-depth= --max-filesize= --maxdepth= \
        --multiline --multiline-dotall --no-config --no-filename --no-heading --no-ignore --no-ignore-dot \
        --no-ignore-exclude --no-ignore-global --no-ignore-parent --no-ignore-vcs --no-line-number --no-messages \
        --null --only-matching --passthru --pcre2 --pretty --quiet --regexp= --replace= --search-zip --smart-case \
        --sort= --sort-files --sortr= --stats --text --threads= --trim --type= --type-add= --type-list --type-not= \
        --unrestricted --vimgrep --with-filename --word-regexp" { Read: "-f= --file=" } => search::ripgrep;
    "fd" | "fdfind": Plain Strict [] "-01aFgHiILpsu -cdEejSt= --absolute-path --changed-before= --changed-within= \
        --color= --exclude= --extension= --fixed-strings --follow --full-path --glob --hidden --ignore-case \
        --max-depth= --max-results= --min-depth= --no-ignore --print0 --size= --type="
        { Rest: "-xX= --exec= --exec-batch=" } => fd;
    "gofmt": Plain Whole [] "-d -e -l -s -w? --w? -r=" => gofmt;
    "find" | "gfind" | "bfs": Plain Literal [] => find_files;
    "sed" | "gsed": Plain Strict [] "-nErsuz -e= -i? --debug --expression= --follow-symlinks --in-place? --null-data \
        --posix --quiet --regexp-extended --sandbox --separate --silent --unbuffered" { Script: "-f= --file=" } => sed;
    "awk" | "gawk" | "mawk" | "nawk": Plain Strict Leading [] "-Fve= --assign= --field-separator= --source="
        { Script: "-f= --file=" } => awk;

    "less" | "more" | "most" | "zless": [Read] "-bpx=" { Write: "-oO= --log-file= --LOG-FILE=" };
    "pr" | "ptx" | "tsort" | "sum" | "basenc" | "diff3" | "sdiff": [Read]
        { Write: "-o= --output=", Opaque: "--diff-program=" };
    "shuf": [Read] "-in=" { Write: "-o= --output=" };
    "iconv": [Read] "-ft=" { Write: "-o= --output=" };
    "json.tool": [Read, Write] "--indent=";
    "openssl": Whole [] { Read: "-in=", Count: "-key=", Write: "-out= -keyout=" };
}
