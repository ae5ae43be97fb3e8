-- Drives `talweg lsp` from Neovim, and writes what came back to answers.json. Neovim itself turns the protocol's columns
-- into bytes and back.

local answers = {}
local client = vim.lsp.start_client({ cmd = { os.getenv("TALWEG"), "lsp" }, root_dir = vim.fn.getcwd(), flags = { debounce_text_changes = 0 } })

local function wait_until(is_so)
  assert(vim.wait(60000, is_so, 10), "the server did not answer")
end

local function open(name)
  vim.cmd("edit " .. name)
  vim.lsp.buf_attach_client(0, client)
end

local function replace(old, new)
  vim.cmd(("%%s/\\V%s/%s/"):format(old, new))
end

-- Asks at the end of the first `text`.
local function ask(method, text)
  vim.api.nvim_win_set_cursor(0, { 1, 0 })
  vim.fn.search("\\V" .. text .. "\\zs")
  local response = vim.lsp.get_client_by_id(client).request_sync("textDocument/" .. method, vim.lsp.util.make_position_params(0, "utf-16"), 60000, 0)
  return response.result
end

local function faults_once(buffer, count)
  wait_until(function() return #vim.diagnostic.get(buffer) == count end)
  return vim.tbl_map(function(own)
    local line = vim.api.nvim_buf_get_lines(buffer, own.lnum, own.lnum + 1, true)[1]
    return { at = line:sub(own.col + 1, own.end_col), message = own.message }
  end, vim.diagnostic.get(buffer))
end

local function labels(items)
  return vim.tbl_map(function(item) return item.label end, items)
end

local function follow(text)
  vim.lsp.util.jump_to_location(ask("definition", text), "utf-16")
  local place = { vim.fn.expand("%:t"), vim.fn.expand("<cword>") }
  return place
end

local function run()
  vim.o.hidden = true
  wait_until(function() return vim.lsp.get_client_by_id(client) and vim.lsp.get_client_by_id(client).initialized end)
  open("elevation.wgsl")
  local elevation = vim.api.nvim_get_current_buf()
  answers.typo = faults_once(elevation, 1)
  answers.members = labels(ask("completion", "* p."))
  replace("p.belo ", "p.below ")
  faults_once(elevation, 0)
  answers.hover = ask("hover", "p.bel").contents.value
  answers.signature = ask("signatureHelp", "dome(p.uv,")

  replace("+ 0.0", "+ signed_p(1.0, 2.0)")
  local chosen = vim.tbl_filter(function(item) return item.label == "signed_pow" end, ask("completion", "signed_p"))[1]
  vim.lsp.util.apply_text_edits({ chosen.textEdit, chosen.additionalTextEdits[1] }, elevation, "utf-16")
  answers.completed = table.concat(vim.api.nvim_buf_get_lines(elevation, 0, -1, true), "\n")
  answers.library = follow("+ signed_p")
  open("elevation.wgsl")
  answers.import = follow("return dom")

  -- A change to an import that has not been saved shows in what imports it.
  open("shapes.wgsl")
  replace("dome", "cone")
  answers.unsaved = faults_once(elevation, 1)
  replace("cone", "dome")
  faults_once(elevation, 0)

  open("scene.ron")
  replace("layer: ()", "layer: (sed: 1)")
  answers.scene = faults_once(vim.api.nvim_get_current_buf(), 1)
  answers.fields = labels(ask("completion", "(se"))
  answers.component = ask("hover", "laye").contents.value
  answers.shader = follow("elevation.w")

  vim.lsp.stop_client(client)
  wait_until(function() return vim.lsp.client_is_stopped(client) end)
end

local went_well, cause = pcall(run)
answers.failure = not went_well and cause or nil
vim.fn.writefile({ vim.fn.json_encode(answers) }, "answers.json")
vim.cmd("qall!")
