-- Drives each feature of the server with Neovim's own client, in the folder of fleet.txtar.
-- Arguments: the program, and the one position encoding to offer.
local program, encoding = arg[1], arg[2]
local patience = 60000

local capabilities = vim.lsp.protocol.make_client_capabilities()
capabilities.general.positionEncodings = { encoding }
-- Apart from the capabilities, this is the set-up that the manual shows.
vim.lsp.config('kply', { cmd = { program, 'lsp' }, filetypes = { 'yaml' }, root_markers = { 'kply.yaml', '.git' }, capabilities = capabilities })
vim.lsp.enable('kply')
vim.cmd('filetype on')

local function await(what, is_done)
  assert(vim.wait(patience, is_done, 10), 'still waiting for ' .. what)
end

local function open(name)
  vim.api.nvim_set_current_buf(vim.fn.bufadd(name))
  await('the server', function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)
end

local function go_to(text)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search('\\V' .. text, 'c') > 0, 'there is no ' .. text)
end

local function replace(old, new)
  go_to(old)
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  vim.api.nvim_buf_set_text(0, row - 1, column, row - 1, column + #old, vim.split(new, '\n'))
end

local function ask(method)
  local params = vim.lsp.util.make_position_params(0, encoding)
  params.context = { includeDeclaration = false }
  local _, reply = next(assert(vim.lsp.buf_request_sync(0, 'textDocument/' .. method, params, patience)))
  assert(not reply.err, vim.inspect(reply.err))
  return reply.result
end

local function places(method)
  local found = {}
  for _, item in ipairs(vim.lsp.util.locations_to_items(ask(method), encoding)) do
    table.insert(found, vim.trim(('%s:%d %s'):format(vim.fn.fnamemodify(item.filename, ':.'), item.lnum, item.text:sub(item.col, item.end_col - 1))))
  end
  return table.concat(found, ', ')
end

local function problems(name)
  return vim.diagnostic.get(vim.fn.bufadd(name), { severity = { min = vim.diagnostic.severity.WARN } })
end

local function act(title)
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title:find(title, 1, true) end })
end

local function expect(text, part)
  assert(text:find(part, 1, true), ('%q is not in %q'):format(part, text))
end

local web = 'apps/base/web.yaml'
open(web)
assert(vim.lsp.get_clients()[1].offset_encoding == encoding)

-- A finding on a line with characters outside ASCII, and its quick fix.
replace('😀 ${DOMAIN}"}', '😀 ${DOMAIN}", valeu: x}')
await('a finding', function() return #problems(web) == 1 end)
local finding = problems(web)[1]
assert(vim.fn.getline(finding.lnum + 1):sub(finding.col + 1, finding.end_col) == 'valeu', vim.inspect(finding))
assert(finding.code == 'invalid-object')
expect(finding.message, 'clusters/staging')
replace(', valeu: x', '')
await('no finding', function() return #problems(web) == 0 end)
replace('${DOMAIN}', '${DOMIAN}')
await('a finding', function() return #problems(web) == 1 end)
act('Write DOMAIN')
await('the fix', function() return #problems(web) == 0 end)
expect(vim.api.nvim_get_current_line(), '"grüß 😀 ${DOMAIN}"}')

-- Hover, definition and references on that line.
go_to('${DOMAIN}')
expect(ask('hover').contents.value, '`shop.example` in `clusters/prod`')
assert(places('definition') == 'clusters/prod/apps.yaml:11, clusters/staging/apps.yaml:11')
go_to(' ${DOMAIN}')
expect(ask('hover').contents.value, 'env.[name=GREETING].value')
go_to('${TOKEN}')
expect(ask('hover').contents.value, '`(hidden)` in `clusters/prod`')
go_to('settings}')
assert(places('definition') == web .. ':23 settings')
open('clusters/prod/apps.yaml')
go_to('DOMAIN')
assert(places('references') == web .. ':15 ${DOMAIN}', places('references'))
go_to('./apps/prod')
assert(places('definition') == 'apps/prod/kustomization.yaml:1')
open('apps/prod/more.yaml')
go_to('replicas')
assert(places('definition') == web .. ':4 web')

-- Half-typed text is an error there, and hover goes on.
open(web)
replace('  name: web', '  name: web\n  anno')
await('a syntax error', function() return #problems(web) == 1 and problems(web)[1].lnum == 4 end)
go_to('replicas')
expect(ask('hover').contents.value, '`3` in `clusters/prod`')
replace('  anno', '')

-- An edit breaks a file that is not open.
open('apps/base/kustomization.yaml')
replace('- web.yaml', '')
await('a finding elsewhere', function() return #problems('apps/prod/kustomization.yaml') == 1 end)
vim.cmd('edit!')
await('it to go', function() return #problems('apps/prod/kustomization.yaml') == 0 end)

-- Completion.
open('apps/base/release.yaml')
replace('tag: "7"', 'tag: "8" # 😀\n      rep ')
go_to('rep ')
vim.cmd('normal! $')
local item = ask('completion')[2]
vim.lsp.util.apply_text_edits({ item.textEdit }, vim.api.nvim_get_current_buf(), encoding)
assert(vim.api.nvim_get_current_line() == '      repository: ', vim.api.nvim_get_current_line())
replace('repository: ', 'repository: mirror')

-- The commands open what they show.
for title, part in pairs({ ['this file renders'] = 'image: mirror:8', ['what has changed'] = '"shop/cache:7" -> "mirror:8"' }) do
  open('apps/base/release.yaml')
  act(title)
  await(title, function() return vim.fn.bufname():find('kply-lsp-', 1, true) end)
  expect(table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), '\n'), part)
end

-- A file goes, as in a checkout.
assert(os.remove('tools/base/run.sh'))
await('a finding from the disk', function() return #problems('tools/base/kustomization.yaml') == 1 end)

print('all features work')
