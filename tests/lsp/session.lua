-- What a user does in Neovim, with what it shows written to standard output.

local function show_diagnostics(count)
  vim.wait(60000, function() return #vim.diagnostic.get(0) == count end)
  for _, found in ipairs(vim.diagnostic.get(0)) do
    io.write(found.code, ' on ', found.lnum + 1)
    for _, link in ipairs(found.user_data.lsp.relatedInformation) do
      io.write(' with ', link.location.range.start.line + 1)
    end
    io.write('\n')
  end
end

show_diagnostics(2)

vim.api.nvim_win_set_cursor(0, { 5, 42 })
vim.lsp.buf.definition()
vim.wait(60000, function() return vim.fn.line('.') ~= 5 end)
io.write('definition on ', vim.fn.line('.'), '\n')

local typed = 'r3: It is necessary that each rental is conf'
vim.api.nvim_buf_set_lines(0, 6, 6, false, { typed })
show_diagnostics(1)

local at = { textDocument = { uri = vim.uri_from_bufnr(0) }, position = { line = 6, character = #typed } }
for _, reply in pairs(vim.lsp.buf_request_sync(0, 'textDocument/completion', at, 60000)) do
  io.write('completion ', reply.result[1].label, '\n')
end
